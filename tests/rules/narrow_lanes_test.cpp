// Bytes and shorts run in lanes no wider than their values need.
#include "tests/rules/cases.h"

#include <gtest/gtest.h>

namespace renest::test {
namespace {

Function overBytes(const std::string &statements) {
  return over(Element::Byte, "\n  for (int i = 0; i < n; i++) {\n" + statements + "\n  }\n");
}

TEST(Steps, NarrowLanes) {
  const std::string shorts =
      "lanes = 8 };? ?(#define[^#]*)?#endif|lanes = 8; (#define[^#]*)?#endif";
  const std::string ints = "typedef int int_vec";
  expectApplied({
      {"vectorize(i)", overBytes("a[i] = (unsigned char)((77 * c[i] + 179 * d[i] + 128) >> 8);"),
       "", shorts},
      {"vectorize(i)",
       overBytes("int t = 3 * c[i] - 5 * d[i];\n int u = __builtin_abs(t) / 3;\n"
                 "a[i] = (unsigned char)(t < 0 ? 0 : u > 255 ? 255 : u);"),
       "", "int16_vec t"},
      {"vectorize(i)", overBytes("if (c[i] < a[i]) a[i] = c[i];"), "", "lanes = 32"},
      {"vectorize(i)", overBytes(R"(int t = 0;
 for (int u = 0; u < 3; u++)
 for (int v = -1; v < 2; v++)
 t += 25 * c[u * ld + i + v + 1];
 a[i] = (unsigned char)(t / 225);)"),
       "", "int16_vec t"},
      {"vectorize(i)", overBytes(R"(int t = 0;
 for (int u = 0; u < 3; u++)
 t += 90 * c[u * ld + i];
 a[i] = (unsigned char)(t >> 9);)"),
       "", ints},
      // One more than 16 bits hold, a sum that grows, a test that would draw a warning.
      {"vectorize(i)", overBytes("a[i] = (unsigned char)((c[i] * 256 + d[i] + 1) >> 9);"), "",
       ints},
      {"strip_mine(i:2v) vectorize(i)",
       overBytes("int t = 0;\n for (int k = 0; k < m; k++)\n t += 250 * c[i + k];\n"
                 "a[i] = (unsigned char)(t >> 12);"),
       "", ints},
      {"vectorize(i)",
       overBytes("int t = c[i] * d[i];\n a[i] = (unsigned char)(t < 0 ? 0 : t >> 8);"), "", ints},
      // The lanes keep a maximum each.
      {"vectorize(k)",
       overBytes("int t = 0;\n for (int k = 0; k < m; k++) {\n int u = c[i * ld + k];\n"
                 "t = u > t ? u : t;\n }\n a[i] = (unsigned char)t;"),
       "", "_vec t_parts"},
  });
}

} // namespace
} // namespace renest::test
