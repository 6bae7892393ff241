#include "tests/support/compile.h"

namespace renest::test {

Command compilerFor(const std::string &source, Compiler compiler) {
  const bool isC = source.ends_with(".c");
  const char *gcc = isC ? "gcc" : "g++";
  const char *clang = isC ? "clang-22" : "clang++-22";
  return {compiler == Compiler::Gcc ? gcc : clang,
          isC ? "-std=gnu11" : "-std=c++17",
          "-Wall",
          "-Wextra",
          "-Werror",
          "-ffp-contract=off"};
}

std::string compileAndRun(const Folder &folder, const std::string &source, Compiler compiler,
                          const Command &flags) {
  const std::string program = folder.path() / (source + ".program");
  folder.outputOf(compilerFor(source, compiler) + flags + Command{source, "-lm", "-o", program});
  return folder.outputOf({"timeout", "120", program});
}

Command sanitizers() { return {"-fsanitize=address,undefined", "-fno-sanitize-recover=all"}; }

} // namespace renest::test
