# shellcheck shell=bash
# What scripts/demo, scripts/test, scripts/sanitize and .ci/run share. Sourcing it moves to the project's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Where `build` builds, and what it tells CMake.
folder=build
settings=()

# install_missing PACKAGE...
install_missing() {
  local package missing=() as_root=()
  for package; do
    if [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing missing packages: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}"
}

# build TARGET [PACKAGE...]: the packages are those that the caller needs besides.
build() {
  # find_package(Clang) fails unless all that LLVM and Clang export is installed.
  local llvm=(clang-22 clang-format-22 clang-tidy-22 clang-tools-22 libclang-22-dev
    libclang-cpp22-dev libpolly-22-dev lld-22 llvm-22-dev)
  install_missing "${llvm[@]}" ccache cmake g++ gcc libcli11-dev libgmock-dev libgmp-dev \
    libgtest-dev libisl-dev ninja-build python3 zlib1g-dev "${@:2}"
  # CMake reads these only for a new build folder, so an existing one keeps its settings.
  CC=clang-22 CXX=clang++-22 LDFLAGS=-fuse-ld=lld CMAKE_GENERATOR=Ninja \
    cmake -B "$folder" --log-level=WARNING "${settings[@]}"
  cmake --build "$folder" --target "$1" --parallel "$(nproc)"
}

# run_tests [CTEST OPTION...]
run_tests() {
  build all dpkg-dev file git libclang-rt-22-dev libomp-22-dev libopenblas-dev make patch
  ctest --test-dir "$folder" --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"
}
