#include "tests/frontend/project.h"

namespace renest::test {

ParseRequest Project::requestFor(const std::string &name, const Command &command) const {
  return {.file = name, .command = command, .directory = folder.path()};
}

std::vector<Nest> Project::nestsOf(const std::string &name, const Command &flags) const {
  std::vector<Nest> nests;
  const ParseResult result =
      findNests(requestFor(name, Command{"cc"} + flags), [&](const Nest &nest) {
        nests.push_back(nest);
        return Next::OfferInner;
      });
  if (!result.compiled)
    throw std::runtime_error(result.diagnostics);
  return nests;
}

std::vector<Nest> Project::nestsIn(const std::string &source, const Command &flags,
                                   const std::string &name) const {
  folder.write(name, source);
  return nestsOf(name, flags);
}

std::string function(const std::string &body) {
  return "void f(int n, double a[][64], double b[][64], double *x) { " + body + "\n}\n";
}

std::string textOf(const Nest &nest) {
  return readFile(nest.site.where.file).substr(nest.site.begin, nest.site.end - nest.site.begin);
}

std::string reasonOf(const Nest &nest) { return nest.refusal ? nest.refusal->what() : ""; }

Texts verdictsOf(const std::vector<Nest> &nests) {
  Texts verdicts;
  for (const Nest &nest : nests)
    verdicts.push_back(std::to_string(nest.site.where.line) + (nest.refusal ? " refused"
                                                               : nest.versions.at(0).isThreaded
                                                                   ? " threaded"
                                                               : nest.site.isSequence ? " pair"
                                                                                      : " ok"));
  return verdicts;
}

} // namespace renest::test
