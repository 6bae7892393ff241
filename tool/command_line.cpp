#include "tool/command_line.h"

#include "driver/config.h"
#include "rewrite/permission_flags.h"
#include "rules/catalog.h"
#include "support/error.h"
#include "tool/manual.h"

#include "llvm/ADT/StringExtras.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <climits>

namespace renest {
namespace {

LineRange parseLines(const std::string &text) {
  const auto [first, last] = llvm::StringRef(text).split(':');
  LineRange lines;
  if (!llvm::to_integer(first, lines.first, 10) ||
      !llvm::to_integer(first.size() == text.size() ? first : last, lines.last, 10) ||
      lines.first == 0 || lines.first > lines.last || lines.last > INT_MAX)
    throw UserError("--lines takes FIRST:LAST, counting from 1, not `" + text + "`");
  return lines;
}

void addSizes(const std::string &list, std::map<std::string, int64_t> &sizes) {
  for (const llvm::StringRef size : llvm::split(list, ',')) {
    const auto [name, number] = size.split('=');
    int32_t value = 0;
    if (name.trim().empty() || !llvm::to_integer(number.trim(), value, 10))
      throw UserError("--size takes a name and a whole number, such as n=512, not `" + size.str() +
                      "`");
    sizes[name.trim().str()] = value;
  }
}

class Parser {
public:
  Parser() {
    app.set_help_flag();
    app.allow_extras();
    addModes();
    addSelection();
    addPlanning();
    addPermissions();
    addRunning();
    addCompiling();
    addReports();
    addInformation();
    addConflicts();
  }

  CommandLine parse(std::vector<std::string> arguments) {
    const auto separator = std::ranges::find(arguments, "--");
    if (separator != arguments.end())
      options.compilerFlags.emplace(separator + 1, arguments.end());
    try {
      app.parse(std::vector(std::reverse_iterator(separator), arguments.rend()));
    } catch (const CLI::ParseError &error) {
      throw UserError(error.what());
    }
    options.paths = app.remaining();
    options.version = RENEST_VERSION;
    for (const std::string &path : options.paths)
      if (path.empty() || path.starts_with('-'))
        rejectUnknown(path);
    if (answer)
      return {options, answer()};
    if (options.paths.empty())
      throw UserError("no file is named", {}, {{{}, "`renest --help` shows how to use it"}});
    if (options.printsReport() && (options.mode == Mode::Diff || options.output == "-"))
      throw UserError("the report would be mixed with other output; add --report-file");
    if (!options.sizes.empty() && !options.verify && !options.tune)
      throw UserError("--size needs --verify or --tune");
    for (const CLI::Option *option : repeated)
      for (const std::string &value : option->results())
        options.repeatedArguments.push_back(option->get_name() +
                                            (option->get_expected_max() == 0 ? "" : "=" + value));
    return {options, std::nullopt};
  }

private:
  using Action = std::function<void(const std::string &)>;

  CLI::Option *list(CLI::Option *option, const std::string &valueName,
                    const std::string &description, const std::vector<std::string> &choices = {}) {
    OptionInfo &info = table.emplace_back(OptionInfo{group, {}, valueName, choices, description});
    for (const std::string &name : option->get_snames())
      info.names.push_back("-" + name);
    for (const std::string &name : option->get_lnames())
      info.names.push_back("--" + name);
    if (isRepeated)
      repeated.push_back(option);
    return option;
  }

  CLI::Option *flag(const std::string &names, const std::string &description,
                    const std::function<void()> &action) {
    return list(app.add_flag_callback(names, action)->disable_flag_override(), "", description);
  }

  CLI::Option *flag(const std::string &names, const std::string &description, bool &value) {
    return flag(names, description, [&value] { value = true; });
  }

  CLI::Option *text(const std::string &names, const std::string &valueName,
                    const std::string &description, const Action &action,
                    const std::vector<std::string> &choices = {}) {
    CLI::Option *option = app.add_option(names)->type_size(1)->expected(1);
    option->each([option, action, choices](const std::string &value) {
      if (llvm::StringRef(value).trim().empty())
        throw UserError(option->get_name() + " needs a value");
      if (!choices.empty() && !llvm::is_contained(choices, value))
        throw UserError(option->get_name() + " takes " + llvm::join(choices, ", ") + ", not `" +
                        value + "`");
      action(value);
    });
    return list(option, valueName, description, choices);
  }

  template <typename Value>
  static Action store(Value &value) {
    return [&value](const std::string &given) { value = given; };
  }

  void number(const std::string &names, const std::string &description, int64_t least, int64_t most,
              const std::function<void(int64_t)> &action) {
    text(names, "N", description, [=](const std::string &given) {
      int64_t value = 0;
      if (!llvm::to_integer(given, value, 10) || value < least || value > most)
        throw UserError(names.substr(names.find("--")) + " takes a whole number from " +
                        std::to_string(least) + " to " + std::to_string(most) + ", not `" + given +
                        "`");
      action(value);
    });
  }

  void start(const std::string &name, bool repeatsInMends) {
    group = name;
    isRepeated = repeatsInMends;
  }

  void addModes() {
    start("What to do (by default, print the rewritten file)", false);
    const auto mode = [&](Mode chosen) { return [this, chosen] { options.mode = chosen; }; };
    text("-o,--output", "FILE", "Write the result to FILE, changed or not", store(options.output));
    flag("-i,--in-place", "Rewrite files and folders in place", mode(Mode::InPlace));
    flag("--diff", "Print a patch for git apply or patch -p1", mode(Mode::Diff));
    flag("--check",
         "Write nothing; fail on a nest that could be faster, or a stale or edited block",
         mode(Mode::Check));
    flag("--check-stale", "Write nothing; fail on a stale or edited block alone",
         mode(Mode::CheckStale));
  }

  void addSelection() {
    start("Which nests", true);
    text("--function", "NAME", "Only those in this function; may be repeated",
         [this](const std::string &name) { options.functions.push_back(name); })
        ->take_all();
    text("--lines", "FIRST:LAST", "Only those that start in these lines",
         [this](const std::string &lines) { options.lines = parseLines(lines); });
    text("--changed-since", "REF", "Only those touched since the branch left this git commit",
         store(options.changedSince));
  }

  void addPlanning() {
    start("How to rewrite them", true);
    text("--recipe", "STEPS", "Apply these steps instead of planning", store(options.recipe));
    flag("--ignore-cost",
         "Apply the best legal plan even where no gain is predicted, at every size",
         [this] { options.tuning.ignoreCost = true; });
    flag("--no-ignore-cost", "Weigh the cost, whatever .renest.yaml says",
         [this] { options.tuning.ignoreCost = false; });
    flag("--refresh", "Plan every block anew, edited ones too", options.refresh);
    flag("--revert", "Remove every block, restoring the original bytes", options.revert);
    flag("--replace",
         "Refactor for good: no markers, and the original stays only if a test needs it",
         options.replace);
    for (const MachineSetting &setting : machineSettings())
      number(std::string("--") + setting.key,
             setting.meaning + (" (default " + std::to_string(Machine().*setting.value) + ")"),
             setting.least, setting.most,
             [this, &setting](int64_t value) { options.tuning.*setting.given = value; });
  }

  void addPermissions() {
    start("What a block may do (it records what it uses)", true);
    Tuning &tuning = options.tuning;
    flag("--parallel", "Use OpenMP threads; results stay the same",
         [&tuning] { tuning.parallel = true; });
    flag("--no-parallel", "Add no threads, whatever a block or .renest.yaml says",
         [&tuning] { tuning.parallel = false; });
    flag("--reassociate", "Reorder floating-point sums and products, which changes rounding",
         [&tuning] { tuning.reassociate = true; });
    flag("--no-reassociate", "Keep rounding, whatever a block or .renest.yaml says",
         [&tuning] { tuning.reassociate = false; });
    text("--library", "NAME", "With blas, call CBLAS for products; needs --reassociate",
         [&tuning](const std::string &name) { tuning.blas = name == "blas"; }, {"blas", "none"});
    text("--scratch", "BYTES", "Hold heap buffers up to this size, such as 512K or 1M (default 0)",
         [&tuning](const std::string &size) {
           tuning.scratchBytes = parseBytes(size);
           if (!tuning.scratchBytes)
             throw UserError(std::string("--scratch takes ") + bytesForm + ", not `" + size + "`");
         });
  }

  void addRunning() {
    start("Running your loops", false);
    flag("--verify", "Run each block beside its original, compare the results, and time both",
         options.verify);
    flag("--tune", "Search for faster recipes by measuring, and record them as directives",
         options.tune);
    text("--size", "NAME=N", "Time at this size; may be repeated, or be a list with commas",
         [this](const std::string &sizes) { addSizes(sizes, options.sizes); })
        ->take_all();
    number("--budget", "Seconds for all the tuning (default 60)", 1, 1'000'000,
           [this](int64_t seconds) { options.budgetSeconds = seconds; });
  }

  void addCompiling() {
    start("Projects and builds", true);
    text("-p,--database", "PATH",
         "Take compiler flags from this compile_commands.json, or its folder",
         store(options.database));
    isRepeated = false;
    number("-j,--jobs", "Work on this many files at once (default: all cores)", 1, 4096,
           [this](int64_t jobs) { options.jobs = jobs; });
    text("--depfile", "FILE", "With -o, write a Make rule that lists every file that was read",
         store(options.depfile));
    flag("--line-directives", "Add #line directives that map the result to the original file",
         options.lineDirectives);
  }

  void addReports() {
    start("Reports", false);
    text("--report", "FORMAT", "Print what was done to each nest, or why not, instead of source",
         [this](const std::string &name) {
           options.report = name == "text"   ? ReportFormat::Text
                            : name == "json" ? ReportFormat::Json
                                             : ReportFormat::Sarif;
         },
         {"text", "json", "sarif"});
    text("--report-file", "FILE", "Write the report to FILE instead", store(options.reportFile));
    text("--export-fixes", "FILE", "Write the changes as YAML for clang-apply-replacements",
         store(options.fixesFile));
    flag("-q,--quiet", "Print only warnings and errors", options.quiet);
  }

  void addInformation() {
    start("Information", false);
    const auto prints = [&](const std::function<std::string()> &make) {
      return [this, make] { answer = make; };
    };
    list(app.add_flag("--list-rules")->each([this](const std::string &format) {
      if (format != "true" && format != "markdown")
        throw UserError("--list-rules takes nothing, or `=markdown`");
      answer = format == "markdown" ? rulesPage : listRules;
    }),
         "", "List the steps of a recipe; with =markdown, as a page with examples");
    flag("--dump-config", "Print the settings in effect for PATH, or for this folder",
         prints([this] {
           const FilePath path = realPath(options.paths.empty() ? "." : options.paths.front());
           return ConfigCache().forFolder(path).dump(options.tuning);
         }));
    text("--generate", "WHAT", "Print the man page, or completions for a shell",
         [this](const std::string &what) {
           answer = [this, what] {
             return what == "man"    ? manPage(table, options.version)
                    : what == "bash" ? bashCompletion(table)
                    : what == "zsh"  ? zshCompletion(table)
                                     : fishCompletion(table);
           };
         },
         {"man", "bash", "zsh", "fish"});
    flag("--version", "Print the version",
         prints([this] { return "renest " + options.version + "\n"; }));
    flag("-h,--help", "Print this help", prints([this] { return help(table); }));
  }

  void addConflicts() {
    const auto exclude = [&](const char *name, std::initializer_list<const char *> others) {
      for (const char *other : others)
        if (std::string_view(name) != other)
          app.get_option(name)->excludes(app.get_option(other));
    };
    const auto modes = {"--output", "--in-place", "--diff", "--check", "--check-stale"};
    for (const char *mode : modes)
      exclude(mode, modes);
    exclude("--ignore-cost", {"--no-ignore-cost"});
    exclude("--parallel", {"--no-parallel"});
    exclude("--reassociate", {"--no-reassociate"});
    exclude("--revert", {"--recipe", "--refresh", "--replace"});
    exclude("--check-stale", {"--recipe", "--refresh", "--replace", "--revert", "--export-fixes"});
    exclude("--line-directives", {"--in-place", "--diff", "--check", "--check-stale", "--replace"});
    exclude("--verify", {"--revert", "--check-stale"});
    exclude("--tune", {"--revert", "--check", "--check-stale", "--recipe", "--replace"});
    app.get_option("--budget")->needs(app.get_option("--tune"));
    app.get_option("--depfile")->needs(app.get_option("--output"));
    app.get_option("--report-file")->needs(app.get_option("--report"));
  }

  [[noreturn]] void rejectUnknown(llvm::StringRef word) const {
    if (word.empty() || word == "-")
      throw UserError("`" + word.str() + "` names no file; renest does not read standard input");
    const auto distance = [&](const OptionInfo &info) {
      return word.split('=').first.edit_distance(info.names.back());
    };
    const OptionInfo &nearest = *std::ranges::min_element(table, {}, distance);
    throw UserError("unknown option `" + word.str() + "`; " +
                    (word.starts_with("--") || distance(nearest) == 1
                         ? "did you mean `" + nearest.names.back() + "`?"
                         : "compiler flags go after `--`"));
  }

  CLI::App app;
  Options options;
  std::function<std::string()> answer;
  std::vector<OptionInfo> table;
  std::string group;
  bool isRepeated = false;
  std::vector<const CLI::Option *> repeated;
};

} // namespace

CommandLine parseCommandLine(std::vector<std::string> arguments) {
  return Parser().parse(std::move(arguments));
}

} // namespace renest
