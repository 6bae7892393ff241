// Which arrays die with a run of nests, and which runs are offered.
#include "tests/frontend/project.h"

namespace renest::test {
namespace {

const std::string passes =
    "\nfor (int i = 0; i < n; i++) t[i] = x[i];\nfor (int i = 0; i < n; i++) x[i] = 2 * t[i];\n";
const std::string allocation = "double *t = malloc(n * sizeof *t);";
const std::string inC = "void *malloc(unsigned long), *calloc(unsigned long, unsigned long);\n"
                        "void free(void *), *memset(void *, int, unsigned long), use(void *);\n"
                        "double *kept;\n#include <assert.h>\n";

class Scratch : public Project {
protected:
  /// For each body, whether `t` is dead after its first run.
  void expectDead(bool isDead, const Texts &bodies, const std::string &head = inC,
                  const std::string &file = "main.c") {
    std::string source = head;
    for (size_t at = 0; at < bodies.size(); ++at)
      source += function(bodies[at]).insert(std::string("void f").size(), std::to_string(at));
    std::set<std::string> seen;
    for (const Nest &nest : nestsIn(source, {}, file))
      if (nest.site.isSequence && seen.insert(nest.site.function).second) {
        EXPECT_EQ(!nest.versions.at(0).findArray("t")->isLiveAfter, isDead)
            << bodies.at(std::stoul(nest.site.function.substr(1)));
      }
    EXPECT_EQ(seen.size(), bodies.size());
  }
};

TEST_F(Scratch, DiesUnread) {
  expectDead(true, {"double t[n];" + passes, allocation + passes + "free(t);",
                    "double *t; if (!(t = calloc(n, 8))) return;" + passes + "free(t); t = 0;",
                    allocation + "assert(t != 0); memset(t, 0, 8); x[0] = t[0];" + passes,
                    allocation + "if (!t) goto out;" + passes + "out: free(t);",
                    allocation + "while (a[0][0]--) {" + passes + "} free(t);"});
}

TEST_F(Scratch, LivesIfAnythingMayReadIt) {
  const std::string partly =
      "\nfor (int i = 1; i < n; i++) t[i] = x[i];\nfor (int i = 0; i < n; i++) x[i] = t[i];\n";
  expectDead(false,
             {allocation + passes + "x[0] = t[0];", allocation + passes + "use(t);",
              allocation + "use(t);" + passes, allocation + "kept = &t[1];" + passes,
              allocation + "use(&t);" + passes, "double *t = kept = malloc(80);" + passes,
              "double *t = x + n;" + passes, allocation + "if (n) t = kept;" + passes,
              "static double t[64];" + passes, "double *t = (double *)4096;" + passes,
              "double *t = ALLOCATE(80);" + passes, allocation + passes + "t[0] += 1;",
              allocation + "while (n--) { x[0] = t[0];" + passes + "}",
              allocation + "while (n--) {" + partly + "}",
              allocation + "again: x[0] = t[0];" + passes + "if (n--) goto again;",
              allocation + passes + "#ifdef DEBUG\nuse(t);\n#endif",
              allocation + passes + "LOG(t);", allocation + passes + "DUMP();"},
             inC + "#define ALLOCATE malloc\n#define LOG(p)\n"
                   "#ifdef DEBUG\n#define DUMP() use(t)\n#else\n#define DUMP()\n#endif\n");
}

TEST_F(Scratch, LivesIfAnotherBuildMayKeepIt) {
  const std::string sums = "\nx[0] = 1;\nfor (int i = 0; i < n; i++) t[i] += x[i];\nfor (int i = "
                           "0; i < n; i++) x[i] = t[i];\n";
  const std::string head =
      inC + "#ifdef SMALL\n#define LOCAL static\n#else\n#define LOCAL\n#endif\n";
  const std::string zeros = "double t[64] = {0};";
  const std::string either = "\n#ifdef POOL\nkept\n#else\nmalloc(512)\n#endif\n;";
  expectDead(true, {zeros + sums, "LOCAL double t[64];" + passes}, head);
  expectDead(false,
             {"LOCAL " + zeros + sums, "\n#ifdef SMALL\nstatic\n#endif\n" + zeros + sums,
              zeros + "\n#ifdef TWICE\nfor (int r = 0; r < 2; r++)\n#endif\n{" + sums + "}",
              zeros + "again:" + sums + "#ifdef TWICE\nif (--n) goto again;\n#endif",
              zeros + passes + "#include <assert.h>", "double *t =" + either + passes,
              "double *t; t =" + either + passes},
             head);
}

TEST_F(Scratch, FollowsContainers) {
  const std::string head = "#include <array>\n#include <memory>\n#include <vector>\n"
                           "void use(const void *);\nstd::vector<double> kept;\n";
  const std::string vector = "std::vector<double> t(n);";
  expectDead(true,
             {vector + passes + "x[0] = t.size();", "std::vector<double> t; t.resize(n);" + passes,
              "std::array<double, 64> t{};" + passes,
              "auto t = std::make_unique<double[]>(n);" + passes,
              "std::unique_ptr<double[]> t(new double[n]);" + passes,
              "double *t = new double[n];" + passes + "delete[] t;"},
             head, "main.cpp");
  expectDead(false,
             {vector + passes + "kept = t;", vector + "use(t.data());" + passes,
              vector + "auto &same = t;" + passes + "x[0] = same[0];",
              vector + "auto show = [&] { x[0] = t[0]; };" + passes + "show();",
              vector + "try {" + passes + "use(x); } catch (...) { x[0] = t[0]; }",
              "std::vector<double> t(std::move(kept));" + passes,
              "double *t = new (x + n) double[n];" + passes},
             head, "main.cpp");
}

TEST_F(Scratch, RunsHoldDeclarationsThatNothingLaterNames) {
  const std::string run = "\nfor (int i = 0; i < n; i++) x[i] += 1;\ndouble t[n];" + passes;
  EXPECT_EQ(verdictsOf(nestsIn(function(run))),
            (Texts{"2 pair", "2 ok", "4 pair", "4 ok", "5 ok"}));
  for (const char *later : {"x[0] = sizeof t;", "#ifdef DEBUG\nx[0] = t[0];\n#endif"})
    EXPECT_EQ(verdictsOf(nestsIn(function(run + later))),
              (Texts{"2 ok", "4 pair", "4 ok", "5 ok"}));
}

TEST_F(Scratch, RunsHoldNoArrayThatIsInitializedOrDestroyed) {
  const std::string pass = "\nfor (int i = 0; i < n; i++) x[i] += 1;\n";
  const Texts apart = {"2 ok", "4 ok"};
  EXPECT_EQ(verdictsOf(nestsIn(function(pass + "double t[n] = {};" + pass))), apart);
  const std::string locks = "struct Lock { ~Lock(); };" + function(pass + "Lock t[n];" + pass);
  EXPECT_EQ(verdictsOf(nestsIn(locks, {}, "main.cpp")), apart);
}

TEST_F(Scratch, ALongChainIsCutIntoFewRuns) {
  std::string chain;
  for (int count = 0; count < 60; ++count)
    chain += "\nfor (int i = 0; i < n; i++) x[i] += 1;";
  EXPECT_EQ(nestsIn(function(chain)).size(), 60U + 59U + 10U);
}

} // namespace
} // namespace renest::test
