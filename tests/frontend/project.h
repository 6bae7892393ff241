// A folder of sources, and the nests that the front end finds in them.
#pragma once

#include "frontend/nest.h"
#include "tests/support/folder.h"

#include <gmock/gmock.h>

namespace renest::test {

using Texts = std::vector<std::string>;

class Project : public testing::Test {
protected:
  ParseRequest requestFor(const std::string &name, const Command &command = {"cc"}) const;
  /// Everything that is offered, at every depth. Throws if the file does not compile.
  std::vector<Nest> nestsOf(const std::string &name, const Command &flags = {}) const;
  /// Writes the file first.
  std::vector<Nest> nestsIn(const std::string &source, const Command &flags = {},
                            const std::string &name = "main.c") const;
  std::vector<Nest> nestsInCxx(const std::string &source, const Command &flags = {}) const {
    return nestsIn(source, flags, "main.cpp");
  }

  Folder folder;
};

/// A C function with these statements, which may use `n`, `a[][64]`, `b[][64]` and `x[]`.
std::string function(const std::string &body);

std::string textOf(const Nest &nest);
/// Empty for a nest that is modelled.
std::string reasonOf(const Nest &nest);
/// For each nest, its first line, then `ok`, `threaded`, `pair` or `refused`.
Texts verdictsOf(const std::vector<Nest> &nests);

} // namespace renest::test
