// Runs rewrites of small functions against their originals, many in one program.
//
// Each function is `void f(int n, int m, int p, int ld, a, b, c, d, double *out)`. It is called
// with sizes from 0 to 70, with rows that are too short, and with arrays that overlap. A rewrite
// runs under ASan and UBSan, with every element poisoned that the original did not reach.
#pragma once

#include "tests/support/compile.h"
#include "tests/support/runner.h"

#include <array>

namespace renest::test {

struct Parameter {
  enum Layout : uint8_t { Pointer, FixedRows, VariableRows, RowPointers };
  Element element = Element::Double;
  Layout layout = Pointer;
};

std::string typeName(Element element);
std::string declaration(const Parameter &array, const std::string &name);

struct Function {
  std::array<Parameter, arrayCount> arrays;
  bool isRestrict = false;
  std::string body;
  /// Declarations that the body uses, which may hold the nests.
  std::string above;

  std::string text(const std::string &name) const;
};

/// What a file of functions must start with.
inline const std::string prelude = R"(#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))
)";
/// The expression that a rewritten body evaluates when it runs the original loops after all.
inline const std::string fallbackProbe = "fellBack = 1";

struct Verdict {
  /// Empty if the rewrite builds without a warning and always gives the original's bytes.
  std::string problem;
  /// In how many calls with work to do the generated code did that work.
  int fastCalls = 0;
};

struct Rewrite {
  /// An index into the originals.
  size_t original = 0;
  std::string body;
  std::string above;
};

struct Build {
  std::string extension = ".c";
  Compiler compiler = Compiler::Gcc;
  Command flags;
  /// What all the functions share.
  std::string declarations;
};

/// One verdict for each rewrite. Throws if an original does not build.
std::vector<Verdict> compare(const std::vector<Function> &originals,
                             const std::vector<Rewrite> &rewrites, const Build &build);

} // namespace renest::test
