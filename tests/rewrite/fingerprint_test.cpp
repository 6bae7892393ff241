#include "rewrite/fingerprint.h"

#include <gtest/gtest.h>

namespace renest {
namespace {

bool same(const std::string &a, const std::string &b) {
  return fingerprint({a}) == fingerprint({b});
}

TEST(Fingerprint, IsTheSameInEveryRelease) {
  EXPECT_EQ(fingerprint({"for (int i = 0; i < n; i++) a[i] = 0;", "int n"}), "78ef497b");
}

TEST(Fingerprint, IgnoresLayoutAndComments) {
  EXPECT_TRUE(
      same("for(i=0;i<n;i++)a[i]=0;", "for (i = 0; /* c */ i < n;\r\n\ti++) // d\n a[i] = 0;"));
  EXPECT_TRUE(same("#if A && B\nx;\n#endif\n", "  #  if A &&  \\\n   B\nx;\n  #endif // A\n"));
  EXPECT_TRUE(same("fo\\\nr (;;) x +\\\n= 1;", "for (;;) x += 1;"));
  EXPECT_TRUE(same("vector<vector<int>> v", "vector<vector<int> > v"));
}

TEST(Fingerprint, IgnoresOptionalBraces) {
  EXPECT_TRUE(same("for (;;) for (;;) x;", "for (;;) { for (;;) { x; } }"));
  EXPECT_TRUE(
      same("if (a) x; else if (b) y; else z;", "if (a) { x; } else { if (b) { y; } else { z; } }"));
  EXPECT_TRUE(same("do x; while (a);", "do { x; } while (a);"));
  EXPECT_TRUE(same("int f(int a) { if (a) return 1; return 2; }",
                   "int f(int a) { if (a) { return 1; } return 2; }"));
  EXPECT_TRUE(same("switch (a) { case 1: if (b) x; }", "switch (a) { case 1: if (b) { x; } }"));
  EXPECT_TRUE(same("for (;;) x = (T){1, 2}.a;", "for (;;) { x = (T){1, 2}.a; }"));
}

TEST(Fingerprint, SeesBracesThatMatter) {
  EXPECT_FALSE(same("for (;;) { for (;;) { x; y; } }", "for (;;) { for (;;) { x; } y; }"));
  EXPECT_FALSE(same("if (a) { if (b) x; } else y;", "if (a) if (b) x; else y;"));
}

TEST(Fingerprint, SeesEveryToken) {
  EXPECT_FALSE(same("x = a - -b;", "x = a--b;"));
  EXPECT_FALSE(same("x = \"a // b\";", "x = \"a // c\";"));
  EXPECT_FALSE(same("#define A x\ny", "#define A x y"));
  EXPECT_NE(fingerprint({"a", "b"}), fingerprint({"a b"}));
}

TEST(Fingerprint, TakesUnbalancedText) { EXPECT_FALSE(same("} } else (", "{ { if ( do")); }

} // namespace
} // namespace renest
