#include "tests/support/compare.h"

#include <regex>
#include <sstream>

namespace renest::test {
namespace {

/// A source file of functions and the runner's table of them.
class Table {
public:
  explicit Table(std::string name) : name_(std::move(name)) {}

  /// The compiler's messages about this function will start with `@number:`.
  void add(const Function &function, size_t number, size_t original) {
    const std::string name = "f" + std::to_string(number);
    functions_ << "#line 1 \"@" << number << "\"\n"
               << function.above << "static " << function.text(name);
    entries_ << "{(void (*)(void))" << name << ", " << original << ", " << function.isRestrict
             << ", {";
    for (const Parameter &array : function.arrays)
      entries_ << static_cast<int>(array.element) << ", "
               << (array.layout == Parameter::RowPointers) << ", ";
    entries_ << "}},\n";
  }

  Finished compile(const Folder &folder, const Build &build) const {
    const std::string file = name_ + build.extension;
    folder.write(file, prelude + build.declarations + entryInC + "extern int fellBack;\n" +
                           functions_.str() + "struct Entry " + name_ + "[] = {\n" +
                           entries_.str() + "{0, 0, 0, {0}}};\n");
    const Command flags = {"-Wno-unused-parameter", "-c", file};
    return folder.run(compilerFor(file, build.compiler) + build.flags + flags);
  }

private:
  std::string name_;
  std::ostringstream functions_;
  std::ostringstream entries_;
};

void compileOriginals(const Folder &folder, const std::vector<Function> &originals,
                      const Build &build) {
  Table table("originals");
  for (size_t i = 0; i < originals.size(); ++i)
    table.add(originals[i], i, i);
  const Command flags = {"-fsanitize-coverage=func,trace-loads,trace-stores",
                         "-fsanitize=undefined,float-cast-overflow", "-fsanitize-trap=all"};
  const Finished finished =
      table.compile(folder, {build.extension, Compiler::Clang, flags, build.declarations});
  if (finished.status != 0)
    throw std::runtime_error("an original does not build:\n" + finished.err);
}

/// Leaves out the rewrites that do not build, and says why in their verdicts.
void compileRewrites(const Folder &folder, const std::vector<Function> &originals,
                     const std::vector<Rewrite> &rewrites, const Build &build,
                     std::vector<Verdict> &verdicts) {
  Table table("rewrites");
  for (size_t i = 0; i < rewrites.size(); ++i) {
    Function function = originals.at(rewrites[i].original);
    function.body = rewrites[i].body;
    function.above = rewrites[i].above;
    if (verdicts[i].problem.empty())
      table.add(function, i, rewrites[i].original);
  }
  const Finished finished = table.compile(folder, build);
  if (finished.status == 0)
    return;
  static const std::regex error(R"(@(\d+):(\d+:\d+: error: .*))");
  const std::sregex_iterator first(finished.err.begin(), finished.err.end(), error);
  if (first == std::sregex_iterator())
    throw std::runtime_error("the rewrites do not build:\n" + finished.err);
  for (auto match = first; match != std::sregex_iterator(); ++match)
    verdicts.at(std::stoul(match->str(1))).problem += match->str(2) + "\n";
  compileRewrites(folder, originals, rewrites, build, verdicts);
}

} // namespace

std::string typeName(Element element) {
  static const std::array names = {"double", "float", "int", "unsigned", "short", "unsigned char"};
  return names.at(static_cast<size_t>(element));
}

std::string declaration(const Parameter &array, const std::string &name) {
  const std::string type = typeName(array.element);
  switch (array.layout) {
  case Parameter::FixedRows:
    return type + " (*" + name + ")[" + std::to_string(rowLength) + "]";
  case Parameter::VariableRows:
    return type + " (*" + name + ")[ld]";
  case Parameter::RowPointers:
    return type + " **" + name;
  default:
    return type + " *" + name;
  }
}

std::string Function::text(const std::string &name) const {
  std::string head = "void " + name + "(int n, int m, int p, int ld";
  char letter = 'a';
  for (const Parameter &array : arrays)
    head += ", " + declaration(array, std::string(isRestrict ? "__restrict " : "") + letter++);
  return head + ", double *out) {\n" + body + "}\n";
}

std::vector<Verdict> compare(const std::vector<Function> &originals,
                             const std::vector<Rewrite> &rewrites, const Build &build) {
  const Folder folder;
  Build checked = build;
  checked.flags = build.flags + sanitizers() + Command{"-fopenmp"};
  std::vector<Verdict> verdicts(rewrites.size());
  compileOriginals(folder, originals, build);
  compileRewrites(folder, originals, rewrites, checked, verdicts);
  folder.outputOf(compilerFor("runner.cpp", build.compiler) + checked.flags +
                  Command{"originals.o", "rewrites.o", RENEST_RUNNER, "-o", "runner"});

  const std::string printed =
      folder.outputOf({"env", "ASAN_OPTIONS=symbolize=0:print_legend=0:detect_leaks=0",
                       "OMP_NUM_THREADS=3", "OMP_WAIT_POLICY=passive", "./runner"});
  const std::string mark = verdictMark;
  size_t position = 0;
  for (Verdict &verdict : verdicts) {
    if (!verdict.problem.empty())
      continue;
    const size_t end = printed.find(mark, position);
    if (end == std::string::npos)
      throw std::runtime_error("the runner stopped early:\n" + printed);
    verdict.problem = printed.substr(position, end - position);
    verdict.fastCalls = std::stoi(printed.substr(end + mark.size(), 4));
    position = printed.find('\n', end) + 1;
  }
  // Of ASan's report, the first lines and the runner's last line say all that matters.
  static const std::regex noise(R"(=+\n==\d+==| +#0 [^]*\n)");
  for (Verdict &verdict : verdicts)
    verdict.problem = std::regex_replace(verdict.problem, noise, "");
  return verdicts;
}

} // namespace renest::test
