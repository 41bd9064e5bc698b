# Makes cargo build for WebAssembly. Where rustup cannot add the target, a toolchain from conda-forge is kept in target/.
export CARGO_BUILD_TARGET=wasm32-unknown-unknown
repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
flags=(
    -Ctarget-feature=+simd128
    # Kernels are put in the function table as they are compiled.
    -Clink-arg=--export-table -Clink-arg=--growable-table
    # The checker recurses, so the stack is a thread's usual size.
    -Clink-arg=-zstack-size=2097152
    # Panic messages would otherwise ship the builder's folders to every player.
    "--remap-path-prefix=$repository=npcc" "--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"
)
CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}")
export CARGO_ENCODED_RUSTFLAGS

if [ ! -d "$(rustc --print target-libdir --target $CARGO_BUILD_TARGET)" ]; then
    toolchain=$repository/target/platforms/rust-wasm
    if [ -d "$toolchain/conda-meta" ] || ! rustup target add $CARGO_BUILD_TARGET 2>/dev/null; then
        [ -d "$toolchain/conda-meta" ] ||
            micromamba create --quiet --yes --no-deps --prefix "$toolchain" -c conda-forge \
                rust=1.96 "rust-std-$(rustc --print host-tuple)=1.96" rust-std-$CARGO_BUILD_TARGET=1.96 ||
            { echo "error: Rust lacks the target $CARGO_BUILD_TARGET: install it, or micromamba to fetch it" >&2; exit 1; }
        PATH=$toolchain/bin:$PATH
    fi
fi
