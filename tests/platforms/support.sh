# What the scripts in this folder share. They are for Debian on x86-64, and keep what they fetch in target/platforms.
# NPCC may name a compiler that is already built, with npcc-host-rust beside it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

tools=$(realpath -m "${NPCC_PLATFORMS:-target/platforms}")
out=$tools/$(basename "$0")
mkdir -p "$out"

fail() { echo "error: $*" >&2; exit 1; }

need_packages() {
    local missing=() as_root=() package
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs packages from conda-forge in $tools/$1.
need_conda() {
    command -v micromamba >/dev/null || fail "this needs $2: install it, or micromamba to fetch it"
    [ -d "$tools/$1/conda-meta" ] || micromamba create --quiet --yes --prefix "$tools/$1" -c conda-forge "${@:2}"
}

# Lets cargo build for a triple. Where rustup cannot add it, the standard library is built from $rust_source.
need_rust_target() {
    rust_source=
    if rustup target add "$1" 2>/dev/null; then return; fi
    need_conda rust-src "rust-src=$(rustc --version | cut -d' ' -f2)" --no-deps
    rust_source=$tools/rust-src/lib/rustlib/src/rust/library
    export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std,panic_unwind __CARGO_TESTS_ONLY_SRC_ROOT=$rust_source
}

need_compiler() {
    if [ -z "${NPCC:-}" ]; then
        cargo build --locked --workspace
        NPCC=$(realpath "${CARGO_TARGET_DIR:-target}")/debug/npcc
    fi
}

# Builds the example hosts' behaviours in $out, with any flags given, and notes what the camp host reports on this machine.
build_behaviors() {
    need_compiler
    rm -rf "${out:?}"/{build,edited,ir-only}
    "$NPCC" build examples/hosts/behaviors -o "$out/build" "$@"
    "$NPCC" build examples/hosts/edited -o "$out/edited"
    cp -r "$out/build" "$out/ir-only"
    rm -r "$out/ir-only/native"
    expected=$("$(dirname "$NPCC")/npcc-host-rust" "$out/build")
    echo "Linux, x86-64: ${expected//$'\n'/; }"
}

# Runs a camp host, which must report the given origin for its code and otherwise match this machine's.
camp() {
    local name=$1 origin=$2 report
    report=$("${@:3}" | tr -d '\r')
    echo "$name: ${report//$'\n'/; }"
    [[ $report == "code: $origin"$'\n'* ]] || fail "the code of $name is not $origin"
    [[ ${report#*$'\n'} == "${expected#*$'\n'}" ]] || fail "$name differs from Linux on x86-64"
}
