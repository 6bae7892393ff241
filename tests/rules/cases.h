// Applies steps through the command line, and runs the result against the original.
#pragma once

#include "tests/support/compare.h"

namespace renest::test {

/// A function whose four arrays are flat, with rows of `ld` elements.
Function over(Element element, const std::string &body);
Function overDoubles(const std::string &body);

struct Case {
  std::string steps;
  /// The steps are for its first loop.
  Function function;
  /// A regular expression that is found in the counters of the block's loops, as in "i_tile i j".
  std::string loops;
  /// One that is found in the block's code, with all white space squeezed to single spaces.
  std::string code;
};

/// As C, all in one file with `// renest:` comments, built by gcc for this machine. Then as C++,
/// each with `--recipe`, built by clang for the baseline target.
void expectApplied(const std::vector<Case> &cases);

/// The bodies of the functions in a file.
std::vector<std::string> bodiesIn(const std::string &file);

inline const Function product = overDoubles(R"(
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        a[i * ld + j] += c[i * ld + k] * d[k * ld + j];
)");

inline const Function rowSums = overDoubles(R"(
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j < m; j++)
      sum += c[i * ld + j] * d[j];
    a[i] = sum;
  }
)");

inline const Function transposition = overDoubles(R"(
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[j * ld + i] = c[i * ld + j];
)");

inline const Function triangle = overDoubles(R"(
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      a[i * ld + j] += c[i] * d[j];
)");

inline const Function stream = overDoubles(R"(
  for (int i = 0; i < n; i++)
    a[i] = c[i] * d[0] + b[i];
)");

inline const Function recurrence = overDoubles(R"(
  for (int i = 1; i < n; i++)
    a[i] = 0.5 * a[i - 1] + c[i];
)");

/// Each element needs the one above it to the right, so i and j cannot simply trade places.
inline const Function wavefront = overDoubles(R"(
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m - 1; j++)
      a[i * ld + j] = 0.5 * (a[(i - 1) * ld + j + 1] + a[i * ld + j - 1]);
)");

inline const Function twoStatements = overDoubles(R"(
  for (int i = 0; i < n; i++) {
    a[i] = c[i] * 3;
    b[i] = a[i] + d[i];
  }
)");

} // namespace renest::test
