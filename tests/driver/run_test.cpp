// The pipeline, with the real front end and an optimizer that the tests steer.
#include "driver/run.h"
#include "tests/support/folder.h"

#include <gmock/gmock.h>

#include <csignal>

namespace renest {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const std::string twoFunctions = R"(double a[64][64], b[64][64];
void first(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      a[j][i] += 1;
}
void second(int n) {
  for (int k = 0; k < n; k++)
    b[0][k] += 2;
}
)";

const std::string twoNests = R"(double a[64], b[64];
void f(int n) {
  for (int i = 0; i < n; i++)
    a[i] += 1;
  for (int i = 0; i < n; i++)
    b[i] += a[i];
}
)";

class Run : public testing::Test {
protected:
  Run() { folder.write("a.c", twoFunctions); }

  /// Rewrites in place, unless `options` has another mode than printing.
  ExitStatus go(Options options = {}) {
    options.paths = {folder.path() / "a.c"};
    options.mode = options.mode == Mode::Print ? Mode::InPlace : options.mode;
    asked.clear();
    testing::internal::CaptureStderr();
    const ExitStatus status = run(options, [&](const Nest &nest, const OptimizeRequest &request) {
      std::string loops;
      for (const Loop &loop : nest.versions.at(0).loops)
        loops += loop.name;
      asked.push_back(loops + (request.recipe ? " " + *request.recipe : ""));
      return answer(loops, request);
    });
    messages = testing::internal::GetCapturedStderr();
    return status;
  }

  static Outcome accept(const std::string &loops, const OptimizeRequest &request) {
    return {.code = Code{{{0, "if (n < 0) {"},
                          {1, "goto " + request.label + ";"},
                          {0, "} else"},
                          {0, request.label + ":"}}},
            .recipe = request.recipe.value_or("planned(" + loops + ")")};
  }

  std::string text() const { return folder.read("a.c"); }

  void edit(const std::string &old, const std::string &fresh) {
    std::string source = text();
    folder.write("a.c", source.replace(source.find(old), old.size(), fresh));
  }

  test::Folder folder;
  std::function<Outcome(const std::string &, const OptimizeRequest &)> answer = accept;
  /// The loops of each nest that the optimizer was given, and its recipe.
  std::vector<std::string> asked;
  std::string messages;
};

TEST_F(Run, KeepsBlocksWithoutPlanningAndRevertsThem) {
  ASSERT_EQ(go(), Done) << messages;
  EXPECT_THAT(asked, ElementsAre("ij", "k"));
  const std::string once = text();
  EXPECT_EQ(go({.mode = Mode::Check}), Done);
  EXPECT_EQ(go(), Done);
  EXPECT_THAT(asked, IsEmpty());
  EXPECT_EQ(go({.refresh = true}), Done);
  EXPECT_THAT(asked, ElementsAre("ij", "k"));
  EXPECT_EQ(text(), once);
  EXPECT_EQ(go({.revert = true}), Done);
  EXPECT_EQ(text(), twoFunctions);
}

TEST_F(Run, RegeneratesOnlyTheStaleBlock) {
  go();
  edit("+= 2", "+= 3");
  EXPECT_EQ(go({.mode = Mode::CheckStale}), CheckFailed);
  EXPECT_THAT(asked, IsEmpty());
  EXPECT_THAT(messages, HasSubstr("a.c:26:3: warning: the block above is stale"));
  go();
  EXPECT_THAT(asked, ElementsAre("k"));
  EXPECT_EQ(go({.mode = Mode::CheckStale}), Done);
}

TEST_F(Run, TakesABlockForStaleWhenWhatSurroundsItsLoopChanges) {
  go();
  const std::string once = text();
  const std::string loop = "  for (int k = 0; k < n; k++)\n    b[0][k] += 2;\n";
  for (const auto &[old, fresh] : std::vector<std::pair<std::string, std::string>>{
           {"b[64][64]", "b[64][32]"},
           {loop, "  n--;\n" + loop},
           {loop, "  ;\n"},
           {loop, "#if 0\n" + loop + "#endif\n"},
           {loop, "  // renest: off\n" + loop},
           {loop, "  // renest: unroll(k:2)\n" + loop}}) {
    folder.write("a.c", once);
    edit(old, fresh);
    EXPECT_EQ(go({.mode = Mode::CheckStale}), CheckFailed) << fresh << messages;
  }
}

TEST_F(Run, RemovesAStaleBlockWhoseNestIsRefused) {
  go();
  edit("+= 2;", "+= rand();");
  edit("void second", "int rand(void);\nvoid second");
  EXPECT_EQ(go(), Done);
  EXPECT_THAT(messages, HasSubstr("stale block removed"));
  EXPECT_THAT(text(), HasSubstr("void second(int n) {\n  for"));
}

TEST_F(Run, KeepsABlockThatThisBuildDoesNotCompile) {
  go();
  edit("void second", "#ifdef OTHER\nvoid second");
  folder.write("a.c", text() + "#endif\n");
  EXPECT_EQ(go({.mode = Mode::Check, .refresh = true}), Done) << messages;
  EXPECT_THAT(messages, HasSubstr("1 block kept, 1 block not checked"));
}

TEST_F(Run, OverwritesAnEditedBlockOnlyWithRefresh) {
  go();
  const std::string once = text();
  edit("n < 0", "n < -1");
  const std::string edited = text();
  EXPECT_EQ(go({.mode = Mode::CheckStale}), CheckFailed);
  EXPECT_EQ(go(), Done);
  EXPECT_THAT(messages, HasSubstr("edited by hand"));
  EXPECT_EQ(go({.recipe = "x(i)"}), Error);
  EXPECT_EQ(text(), edited);
  go({.refresh = true});
  EXPECT_EQ(text(), once);
}

TEST_F(Run, KeepsABlockFromARecipeUntilAnotherReplacesIt) {
  go({.lines = LineRange{4, 4}, .recipe = "x(j)"});
  EXPECT_THAT(asked, ElementsAre("j x(j)"));
  go();
  EXPECT_THAT(asked, ElementsAre("k"));
  go({.functions = {"first"}, .recipe = "y(i)"});
  EXPECT_THAT(asked, ElementsAre("ij y(i)"));
  EXPECT_THAT(text(),
              testing::AllOf(HasSubstr("y(i)"), HasSubstr("planned(k)"), Not(HasSubstr("x(j)"))));
}

TEST_F(Run, FollowsDirectivesAndThenTheConfiguration) {
  folder.write(".renest.yaml", "recipes: {first: 'z(i)', second: 'z(k)'}");
  edit("    for (int j", "    // renest: x(j)\n    for (int j");
  go();
  EXPECT_THAT(asked, ElementsAre("j x(j)", "k z(k)"));
  folder.write(".renest.yaml", "recipes: {second: 'w(k)'}");
  go();
  EXPECT_THAT(asked, ElementsAre("k w(k)"));
}

TEST_F(Run, LeavesEverythingInsideALoopThatIsOff) {
  edit("  for (int i", "  // renest: off\n  for (int i");
  edit("  for (int k", "  /* renest: off */\n  while (n--)\n  for (int k");
  EXPECT_EQ(go({.recipe = "x(i)"}), Done) << messages;
  EXPECT_THAT(asked, IsEmpty());
}

TEST_F(Run, GoesInwardOnlyIfTheOptimizerSaysSo) {
  for (const Next next : {Next::SkipInner, Next::OfferInner}) {
    answer = [&](auto &, auto &) { return Outcome{.refusal = Refusal("no gain"), .next = next}; };
    go();
    EXPECT_EQ(asked.size(), next == Next::OfferInner ? 3U : 2U);
  }
}

TEST_F(Run, PlansNestsThatShareDataFirstAndDoesNotReportDecliningIt) {
  folder.write("a.c", twoNests);
  edit("+= a[i]", "+= 2");
  go({.mode = Mode::Check});
  EXPECT_THAT(asked, ElementsAre("i", "i"));

  edit("+= 2", "+= a[i]");
  edit("a[i] += 1", "for (int j = 0; j < n; j++) a[j] += 1");
  edit("b[i] +=", "for (int k = 0; k < n; k++) b[k] +=");
  go();
  EXPECT_THAT(asked, ElementsAre("iji#2k"));
  EXPECT_EQ(go({.mode = Mode::Check}), Done);
  edit("+= a[i];\n", "+= a[i];\n  a[0] = 0;\n");
  EXPECT_EQ(go({.mode = Mode::CheckStale}), CheckFailed);

  answer = [](const std::string &loops, const OptimizeRequest &request) {
    return loops.size() == 2 ? accept(loops, request)
                             : Outcome{.refusal = Refusal("apart"), .next = Next::OfferInner};
  };
  EXPECT_EQ(go(), Done);
  EXPECT_THAT(asked, ElementsAre("iji#2k", "ij", "ik"));
  EXPECT_THAT(messages, Not(HasSubstr("apart")));
  EXPECT_THAT(text(), Not(HasSubstr(": end")));
}

TEST_F(Run, GivesARecipeToAPairOnlyIfItNamesTheSecondLoop) {
  folder.write("a.c", twoNests);
  answer = [](const std::string &loops, const OptimizeRequest &request) {
    if (loops == "i" && request.recipe != "x(i)")
      throw UserError("no such loop");
    return accept(loops, request);
  };
  go({.recipe = "x(i)"});
  EXPECT_THAT(asked, ElementsAre("i x(i)", "i x(i)"));
  EXPECT_EQ(go({.recipe = "y(i)"}), Error);
  EXPECT_THAT(asked, ElementsAre("i y(i)"));
  EXPECT_EQ(go({.recipe = "fuse(i, i#2)"}), Done);
  EXPECT_THAT(asked, ElementsAre("i fuse(i, i#2)", "ii#2 fuse(i, i#2)"));
  EXPECT_THAT(text(), Not(HasSubstr("x(i)")));
}

TEST_F(Run, ChoosesLabelsThatClashWithNothing) {
  folder.write("names.h", "#define original_loop_2 0\n");
  edit("double a", "#include \"names.h\"\nint original_loop;\ndouble a");
  go({.functions = {"second"}});
  go();
  EXPECT_THAT(text(), testing::ContainsRegex("original_loop_4:.*second.*original_loop_3:"));
}

TEST_F(Run, LosesOnlyOneNestToABug) {
  for (const bool throws : {true, false}) {
    folder.write("a.c", twoFunctions);
    answer = [&](const std::string &loops, const OptimizeRequest &request) {
      if (loops == "k")
        return accept(loops, request);
      if (throws)
        throw std::logic_error("undeclared thing");
      return Outcome{.code = Code{{{0, "if (thing) {} else"}}}};
    };
    EXPECT_EQ(go({.recipe = "x(i)"}), Error);
    EXPECT_EQ(text(), twoFunctions);
    EXPECT_EQ(go(), Done);
    EXPECT_THAT(messages, testing::ContainsRegex(
                              "a.c:3:3: warning: .*internal error.*undeclared.*report it"));
    EXPECT_THAT(text(),
                testing::AllOf(HasSubstr("planned(k)"), HasSubstr("first(int n) {\n  for")));
  }
}

/// Its deepest frames are the allocator's, which holds a lock there.
size_t recurseForEver(const std::string &text) {
  return text.empty() ? 0 : recurseForEver(std::string(text)) + 1;
}

TEST_F(Run, LosesOnlyOneNestToACrash) {
  const std::vector<std::function<void()>> crashes = {
      [] { std::raise(SIGSEGV); }, [] { std::abort(); },
      [] { recurseForEver(std::string(100, ' ')); }};
  for (const std::function<void()> &crash : crashes) {
    folder.write("a.c", twoFunctions);
    answer = [&](const std::string &loops, const OptimizeRequest &request) {
      if (loops != "k")
        crash();
      return accept(loops, request);
    };
    EXPECT_EQ(go(), Done);
    EXPECT_THAT(messages, testing::ContainsRegex("a.c:3:3: warning: .*crashed.*report it"));
    EXPECT_THAT(text(), HasSubstr("planned(k)"));
  }
}

TEST_F(Run, TakesBackNewCodeThatOnlyALenientParseAccepts) {
  edit("void first", "int old(void) { return undeclared(); }\nvoid first");
  answer = [&](const std::string &loops, const OptimizeRequest &request) {
    return loops == "k" ? accept(loops, request)
                        : Outcome{.code = Code{{{0, "if (unknown()) {} else"}}}};
  };
  EXPECT_EQ(go(), Done);
  EXPECT_THAT(messages, HasSubstr("does not compile: call to undeclared function 'unknown'"));
  EXPECT_THAT(text(), testing::AllOf(HasSubstr("planned(k)"), Not(HasSubstr("unknown"))));
}

TEST_F(Run, RefusesAFileThatChangedMeanwhile) {
  answer = [&](const std::string &loops, const OptimizeRequest &request) {
    folder.write("a.c", "// newer\n");
    return accept(loops, request);
  };
  EXPECT_EQ(go(), Error);
  EXPECT_THAT(messages, HasSubstr("changed while renest ran"));
  EXPECT_EQ(text(), "// newer\n");
  EXPECT_EQ(folder.outputOf({"ls", "-A"}), "a.c\n");
}

TEST_F(Run, PassesTheMachineOn) {
  folder.write(".renest.yaml", "machine: {l1-bytes: 4096, l2-bytes: 8192}");
  Machine machine;
  answer = [&](auto &, const OptimizeRequest &request) {
    machine = request.options.machine;
    return Outcome();
  };
  go({.tuning = {.l2Bytes = 65536}});
  EXPECT_EQ(machine.l1Bytes, 4096);
  EXPECT_EQ(machine.l2Bytes, 65536);
}

} // namespace
} // namespace renest
