// What the tests of the command line share.
#pragma once

#include "tests/support/compile.h"

#include <gmock/gmock.h>

namespace renest::test {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// A nest that is well worth rewriting. Its `for` is on line 2.
inline const std::string matmul =
    R"(void matmul(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
)";

inline const std::string callsMatmul = R"(#include <stdio.h>
void matmul(int n, const double *a, const double *b, double *c);
static double a[70 * 70], b[70 * 70], c[70 * 70];
int main(void) {
  double sum = 0;
  int i = 0;
  while (i < 70 * 70)
    a[i] = 1.0 / (i + 1), b[i] = i % 13, i++;
  matmul(70, a, b, c);
  while (i-- > 0)
    sum = sum * 0.999 + c[i];
  printf("%a\n", sum);
  return 0;
}
)";

inline std::string replaced(std::string text, const std::string &old, const std::string &fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

inline size_t countOf(const std::string &text, const std::string &part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

MATCHER_P2(exitsWith, status, message, "") {
  return arg.status == status && arg.err.find(message) != std::string::npos;
}

class Project : public testing::Test, protected Folder {
protected:
  Project() { write("matmul.c", matmul); }

  /// What renest prints. Throws unless it exits with 0.
  std::string printed(const Command &arguments) const {
    return outputOf(Command{renestProgram()} + arguments);
  }
  size_t blocksIn(const std::string &name) const { return countOf(read(name), ": generated"); }
  void edit(const std::string &name, const std::string &old, const std::string &fresh) const {
    write(name, replaced(read(name), old, fresh));
  }

  void commit() const {
    outputOf({"git", "init", "-q"});
    outputOf({"git", "add", "-A"});
    outputOf({"git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-c",
              "commit.gpgsign=false", "commit", "-qm", "Change"});
  }
};

} // namespace renest::test
