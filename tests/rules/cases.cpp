#include "tests/rules/cases.h"

#include <gtest/gtest.h>

#include <regex>

namespace renest::test {
namespace {

std::vector<std::string> rewriteWithComments(const std::vector<Case> &cases) {
  std::string file = prelude;
  for (size_t i = 0; i < cases.size(); ++i) {
    Function function = cases[i].function;
    function.body.insert(function.body.find("for ("), "// renest: " + cases[i].steps + "\n  ");
    file += function.text("f" + std::to_string(i));
  }
  const Folder folder;
  folder.write("nests.c", file);
  return bodiesIn(folder.outputOf({renestProgram(), "--ignore-cost", "nests.c"}));
}

std::vector<std::string> rewriteWithOption(const std::vector<Case> &cases) {
  const Folder folder;
  std::vector<std::string> bodies;
  for (const Case &one : cases) {
    folder.write("nest.cpp", "\n" + one.function.text("f"));
    const Command command = {renestProgram(), "--ignore-cost", "nest.cpp", "--recipe", one.steps};
    bodies.push_back(bodiesIn(folder.outputOf(command)).at(0));
  }
  return bodies;
}

/// Makes the first of the original loops report that it ran.
std::string withProbe(std::string body) {
  const size_t loop = body.find("for (", body.find("#endif // renest"));
  return body.insert(body.find(';', loop) + 1, " " + fallbackProbe + ",");
}

void expectTellTales(const Case &one, const std::string &body) {
  const size_t begin = body.find("RENEST_OFF");
  const std::string block = body.substr(begin, body.find("#endif // renest") - begin);
  const std::string code = std::regex_replace(block, std::regex(R"((\s|//.*)+)"), " ");
  const std::regex head(R"(for \(\w+ (\w+) =)");
  std::string loops;
  for (auto match = std::sregex_iterator(code.begin(), code.end(), head);
       match != std::sregex_iterator(); ++match)
    loops += (loops.empty() ? "" : " ") + match->str(1);
  EXPECT_TRUE(std::regex_search(loops, std::regex(one.loops))) << one.loops << " in " << loops;
  EXPECT_TRUE(std::regex_search(code, std::regex(one.code))) << one.code;
}

void expectSameResults(const std::vector<Case> &cases, const std::vector<std::string> &bodies,
                       const Build &build) {
  ASSERT_EQ(bodies.size(), cases.size());
  std::vector<Function> originals;
  std::vector<Rewrite> rewrites;
  for (size_t i = 0; i < cases.size(); ++i) {
    ASSERT_NE(bodies[i].find("RENEST_OFF"), std::string::npos) << cases[i].steps << bodies[i];
    originals.push_back(cases[i].function);
    rewrites.push_back({i, withProbe(bodies[i])});
  }
  const std::vector<Verdict> verdicts = compare(originals, rewrites, build);
  for (size_t i = 0; i < cases.size(); ++i) {
    SCOPED_TRACE(cases[i].steps + " in a " + build.extension + " file:" + bodies[i]);
    expectTellTales(cases[i], bodies[i]);
    EXPECT_EQ(verdicts[i].problem, "");
    EXPECT_GT(verdicts[i].fastCalls, 0);
  }
}

} // namespace

std::vector<std::string> bodiesIn(const std::string &file) {
  std::vector<std::string> bodies;
  for (size_t at = 0; (at = file.find("\nvoid ", at)) != std::string::npos;) {
    const size_t begin = file.find("{\n", at) + 2;
    at = file.find("\n}\n", begin) + 1;
    bodies.push_back(file.substr(begin, at - begin));
  }
  return bodies;
}

Function over(Element element, const std::string &body) {
  return {.arrays = {{{element}, {element}, {element}, {element}}}, .body = body};
}

Function overDoubles(const std::string &body) { return over(Element::Double, body); }

void expectApplied(const std::vector<Case> &cases) {
  expectSameResults(cases, rewriteWithComments(cases), {".c", Compiler::Gcc, {"-march=native"}});
  expectSameResults(cases, rewriteWithOption(cases), {".cpp", Compiler::Clang});
}

} // namespace renest::test
