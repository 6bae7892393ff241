#include "tests/rules/cases.h"

#include <gmock/gmock.h>

namespace renest::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

/// Returns renest's messages, having checked that it failed and wrote nothing.
std::string refusalOf(const std::string &steps, const Function &function,
                      const Command &options = {}, const std::string &file = "nest.c") {
  const Folder folder;
  folder.write(file, function.text("f"));
  const Finished finished = folder.renest(Command{file, "-o", "out", "--recipe", steps} + options);
  EXPECT_EQ(finished.status, 2) << steps << '\n' << finished;
  EXPECT_FALSE(folder.has("out")) << steps;
  return finished.err;
}

const Function cycle = overDoubles(R"(
  for (int i = 1; i < n; i++) {
    a[i] = b[i - 1] + c[i];
    b[i] = a[i] * 0.5;
  }
)");

const Function readsFromTheEnd = overDoubles(R"(
  for (int t = 0; t < p; t++) {
    for (int i = 0; i < n; i++)
      a[i] = c[i] + t;
    for (int i = 0; i < n; i++)
      b[i] += a[n - 1 - i];
  }
)");

const Function floatingSum = overDoubles(R"(
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += c[i];
  out[0] = sum;
)");

TEST(IllegalSteps, NameTwoAccessesAndTwoIterations) {
  const std::vector<std::pair<std::string, Function>> illegal = {
      {"interchange(j, i)", wavefront},
      {"tile(i:4, j:4)", wavefront},
      {"jam(i:2)", wavefront},
      {"skew(j, i:-1) interchange(j, i)", wavefront},
      {R"x(affine("(i, j) -> (j, i)"))x", wavefront},
      {"vectorize(i)", wavefront},
      {"parallel(i)", wavefront},
      {"reverse(i)", recurrence},
      {"vectorize(i)", recurrence},
      {"parallel(i)", recurrence},
      {"shift(S1:1)", twoStatements},
      {"distribute(i)", cycle},
      {"fuse(i, i#2)", readsFromTheEnd},
      {"reverse(i)", floatingSum},
      {"vectorize(i)", floatingSum},
      {"parallel(k)", product},
  };
  for (const auto &[steps, function] : illegal)
    for (const std::string file : {"nest.c", "nest.cpp"})
      EXPECT_THAT(
          refusalOf(steps, function, {}, file),
          ContainsRegex("error: .*(nest\\.c(pp)?:[0-9]+:[0-9]+: note: .*i(#2)? = -?[0-9].*){2}"))
          << steps;
}

TEST(IllegalSteps, PointAtTheAccessesThemselves) {
  EXPECT_THAT(refusalOf("reverse(i)", recurrence),
              AllOf(HasSubstr("nest.c:4:5: note"), HasSubstr("nest.c:4:18: note")));
}

TEST(IllegalSteps, LeaveAFileUnchangedThoughItsOtherNestsAreFine) {
  Function fine = stream;
  Function illegal = recurrence;
  for (Function *function : {&fine, &illegal})
    function->body.insert(0, "  // renest: reverse(i)");
  const std::string text = fine.text("f") + illegal.text("g");
  const Folder folder;
  folder.write("nests.c", text);
  EXPECT_EQ(folder.renest({"-i", "nests.c"}).status, 2);
  EXPECT_EQ(folder.read("nests.c"), text);
}

TEST(UnknownNames, GetTheNearestName) {
  EXPECT_THAT(refusalOf("vectorise(j)", product), HasSubstr("`vectorize`"));
  EXPECT_THAT(refusalOf("tile(i:4) reverse(i_tyle)", product), HasSubstr("`i_tile`"));
  EXPECT_THAT(refusalOf("expand(sun)", rowSums), HasSubstr("`sum`"));
}

TEST(UnknownNames, GetTheListOfLoops) {
  EXPECT_THAT(refusalOf("reverse(q)", product), ContainsRegex("`q`.*i`?, `?j`?(,| and) `?k"));
}

TEST(MalformedSteps, NameWhatIsWrong) {
  const std::vector<std::pair<std::string, std::string>> malformed = {
      {"tile(i:4", ")"},
      {"tile(i)", "tile(i:32"},
      {"tile(i:0)", "size"},
      {"tile(i:-4)", "size"},
      {"tile(i:99999999999999999999)", "99999999999999999999"},
      {"unroll(i)", "`i`"},
      {"interchange(i, i)", "`i`"},
      {"reverse(S7, i)", "S7"},
      {R"x(affine("(i, j) -> (i + j, i + j)"))x", "invertible"},
      {"split(j:k)", "`k`"},
      {"specialize(a:1)", "`a`"},
      {"unswap(i)", "swap"},
      {"pack(b, i)", "`b`"},
      {"cyclic(i, 0, 2)", "--replace"},
  };
  for (const auto &[steps, word] : malformed) {
    const std::string messages = refusalOf(steps, product);
    EXPECT_THAT(messages.substr(0, messages.find('\n')), HasSubstr(word)) << steps;
  }
}

TEST(MalformedSteps, CyclicNeedsANestWithoutAGuard) {
  EXPECT_THAT(refusalOf("cyclic(i, 0, 2)", stream, {"--replace"}), HasSubstr("cyclic"));
}

} // namespace
} // namespace renest::test
