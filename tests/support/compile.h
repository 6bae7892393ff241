// Building and running C and C++ programs in the way that the promise is stated.
#pragma once

#include "tests/support/folder.h"

#include <cstdint>

namespace renest::test {

enum class Compiler : uint8_t { Gcc, Clang };

/// The compiler for the language of `source`, with warnings as errors and contraction off.
Command compilerFor(const std::string &source, Compiler compiler);

/// Builds `source`, which is in `folder`, runs it and returns what it prints. `flags` may name more
/// sources. Throws if either step fails, or the program does not end.
std::string compileAndRun(const Folder &folder, const std::string &source,
                          Compiler compiler = Compiler::Gcc, const Command &flags = {});

/// The flags for AddressSanitizer and UndefinedBehaviorSanitizer, with every finding fatal.
Command sanitizers();

} // namespace renest::test
