# Makes cargo build for WebAssembly. Where rustup cannot add the target, a toolchain from conda-forge is kept in target/.
export CARGO_BUILD_TARGET=wasm32-unknown-unknown
# Kernels are put in the function table as they are compiled. The checker recurses, so the stack is a thread's usual size.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128 -C link-arg=--export-table \
    -C link-arg=--growable-table -C link-arg=-zstack-size=2097152"

if [ ! -d "$(rustc --print target-libdir --target $CARGO_BUILD_TARGET)" ]; then
    toolchain=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/target/platforms/rust-wasm
    if [ -d "$toolchain/conda-meta" ] || ! rustup target add $CARGO_BUILD_TARGET 2>/dev/null; then
        [ -d "$toolchain/conda-meta" ] ||
            micromamba create --quiet --yes --no-deps --prefix "$toolchain" -c conda-forge \
                rust=1.96 "rust-std-$(rustc --print host-tuple)=1.96" rust-std-$CARGO_BUILD_TARGET=1.96 ||
            { echo "error: Rust lacks the target $CARGO_BUILD_TARGET: install it, or micromamba to fetch it" >&2; exit 1; }
        PATH=$toolchain/bin:$PATH
    fi
fi
