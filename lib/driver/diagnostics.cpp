#include "driver/diagnostics.h"

#include "driver/verdict_wording.h"
#include "driver/wording.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

namespace renest {
namespace {

struct Severity {
  const char *name;
  const char *colour;
};

constexpr Severity error{"error", "1;31"};
constexpr Severity warning{"warning", "1;35"};
constexpr Severity remark{"remark", "1;34"};
constexpr Severity note{"note", "1;36"};

constexpr const char *unbuilt = "not examined, because no compile command reads it";

/// The user's text must not steer the terminal, or pass for a line of ours.
std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7f; }, ' ');
  return text;
}

std::string placeOf(const Location &where) {
  return shownPath(where.file) +
         (where.line == 0 ? ""
                          : ":" + std::to_string(where.line) + ":" + std::to_string(where.column));
}

class Printer {
public:
  explicit Printer(bool colour) : colour(colour) {}

  void print(Severity severity, const Location &where, const std::string &message,
             const Target *target = nullptr) {
    printLine(severity, where, message);
    if (where.line != 0)
      quote(where, target);
  }

  void printLine(Severity severity, const Location &where, const std::string &message) {
    text += styled("1", printable(where.file.empty() ? "renest" : placeOf(where)) + ": ") +
            styled(severity.colour, severity.name + std::string(": ")) + printable(message) + "\n";
  }

  void printNotes(const Problem &problem, const Target *target) {
    for (const Note &each : problem.notes)
      print(note, each.where, each.text, target);
  }

  void printError(const Problem &problem, const Target *target) {
    print(error, problem.where, problem.what(), target);
    printNotes(problem, target);
  }

  std::string text;

private:
  std::string styled(const char *style, const std::string &words) const {
    return colour ? "\033[" + std::string(style) + "m" + words + "\033[0m" : words;
  }

  /// The line as it was read, which `-i` may since have moved.
  static std::string lineAt(const Location &where, const Target *target) {
    const auto lineOf = [&](const std::string &source, const LineTable &lines) {
      const size_t start = lines.startOf(where.line);
      return std::string(ByteRange{start, lineEnd(source, start)}.of(source));
    };
    if (target && target->source && target->path == where.file)
      return lineOf(target->source->text, target->source->lines);
    const std::string source =
        llvm::sys::fs::is_regular_file(where.file) ? readFile(where.file) : "";
    return lineOf(source, LineTable(source));
  }

  void quote(const Location &where, const Target *target) {
    constexpr size_t longest = 400;
    const std::string line = printable(lineAt(where, target));
    if (line.empty() || line.size() > longest)
      return;
    std::string margin;
    for (const char c : line.substr(0, std::max(where.column, 1U) - 1))
      if ((c & 0xC0) != 0x80) // one column for each UTF-8 character
        margin += c == '\t' ? c : ' ';
    text += line + "\n" + margin + styled("1;32", "^") + "\n";
  }

  bool colour;
};

/// Whether an enclosing nest was left alone for the very same thing.
bool repeatsReason(const Finding &finding, const Finding *last) {
  return last && last->reason && finding.reason && last->span.contains(finding.span) &&
         std::string(last->reason->what()) == finding.reason->what() &&
         last->reason->where.line == finding.reason->where.line;
}

void printMeasurements(Printer &printer, const Finding &finding, const Target &target,
                       bool tellsAll) {
  const Location loop = target.source->locate(finding.span.begin);
  if (finding.tuning && tellsAll)
    printer.printLine(remark, loop, describe(*finding.tuning));
  if (!finding.verdict || (finding.verdict->kind == Verdict::Verified && !tellsAll))
    return;
  const std::vector<std::string> lines = describe(*finding.verdict);
  printer.printLine(finding.differs()                            ? error
                    : finding.verdict->kind == Verdict::Verified ? remark
                                                                 : warning,
                    loop, lines.front());
  for (const std::string &line : llvm::drop_begin(lines))
    printer.printLine(note, loop, line);
}

void printFindings(Printer &printer, const Target &target, const Options &options) {
  const bool tellsChanges =
      !options.quiet && !(options.printsReport() && options.report == ReportFormat::Text);
  const bool tellsReasons = tellsChanges && !options.printsReport() &&
                            ((options.mode == Mode::Print && options.writes()) || options.lines ||
                             !options.functions.empty());
  const Finding *last = nullptr;
  for (const Finding &finding : target.findings) {
    const bool needsMending = options.isCheck() && finding.failsCheck();
    const bool isWarning =
        needsMending || finding.status == Finding::Edited || finding.status == Finding::Failed;
    const bool isRepeat = repeatsReason(finding, std::exchange(last, &finding));
    const bool isNotable = finding.failsCheck() || finding.status == Finding::Unchecked;
    if (!isWarning && !(isNotable ? tellsChanges : tellsReasons && !isRepeat)) {
      printMeasurements(printer, finding, target, tellsChanges);
      continue;
    }
    const Location loop = target.source->locate(finding.span.begin);
    printer.print(isWarning ? warning : remark, loop, describe(finding, options), &target);
    if (finding.reason && finding.reason->where.line != 0 &&
        finding.reason->where.line != loop.line)
      printer.print(note, finding.reason->where, "because of this", &target);
    if (finding.reason)
      printer.printNotes(*finding.reason, &target);
    if (needsMending)
      printer.print(note, {}, "to mend it, run: " + mendingCommand(finding, target, options));
    printMeasurements(printer, finding, target, tellsChanges);
  }
}

bool addsBlocks(const Target &target) {
  return llvm::any_of(target.findings,
                      [](const Finding &finding) { return !finding.insertion.empty(); });
}

std::string reportOf(const Finding &finding, const Target &target, const Options &options) {
  std::string text = printable(placeOf(target.source->locate(finding.span.begin)) + ": " +
                               (finding.function.empty() ? "" : "in `" + finding.function + "`: ") +
                               describe(finding, options, false)) +
                     "\n";
  const auto add = [&](const char *kind, const std::string &what, const Location &where = {}) {
    text += printable("  " + std::string(kind) + what +
                      (where.line == 0 ? "" : "  (" + placeOf(where) + ")")) +
            "\n";
  };
  if (finding.reason && finding.reason->where.line != 0)
    add("cause       ", placeOf(finding.reason->where));
  if (finding.reason)
    for (const Note &each : finding.reason->notes)
      add("note        ", each.text, each.where);
  if (finding.operation) {
    add("operation   ", describe(*finding.operation));
    for (const NamedStage &stage : finding.operation->stages)
      add("stage       ", describe(stage));
  }
  for (const Note &loop : finding.loops)
    add("loop        ", loop.text, loop.where);
  for (const Note &statement : finding.statements)
    add("statement   ", statement.text, statement.where);
  for (const std::string &dependence : finding.dependences)
    add("dependence  ", dependence);
  if (!finding.recipe.empty())
    add("recipe      ", finding.recipe);
  if (finding.tuning)
    add("tune        ", describe(*finding.tuning));
  if (finding.verdict)
    for (const std::string &line : describe(*finding.verdict))
      add("verify      ", line);
  return text;
}

} // namespace

std::string diagnostics(const Targets &targets, const Options &options) {
  Printer printer(options.colour);
  std::set<std::string> shown;
  for (const Target &target : targets) {
    if (shown.insert(target.compilerMessages).second)
      printer.text += target.compilerMessages;
    if (target.error)
      printer.printError(*target.error, &target);
    if (target.isUnbuilt && (target.isNamed || !target.source->blocks.empty()))
      printer.print(warning, {target.path}, unbuilt);
    printFindings(printer, target, options);
  }
  if (options.quiet || (targets.size() == 1 && targets.front().error))
    return printer.text;
  printer.text += "renest: " + summarize(targets, options) + "\n";
  if (options.verify)
    printer.text += "renest: " + summarizeVerdicts(targets) + "\n";
  if (options.mode == Mode::InPlace && !options.replace && llvm::any_of(targets, addsBlocks))
    printer.print(note, {},
                  "a block goes stale when its loop is edited; `renest --check-stale` finds those, "
                  "in CI or before a commit");
  return printer.text;
}

std::string fatalError(const Problem &error, bool colour) {
  Printer printer(colour);
  printer.printError(error, nullptr);
  return printer.text;
}

std::string textReport(const Targets &targets, const Options &options) {
  std::string text;
  for (const Target &target : targets) {
    if (target.error)
      text += printable(shownPath(target.path) + ": error: " + target.error->what()) + "\n";
    if (target.isUnbuilt)
      text += printable(shownPath(target.path)) + ": " + unbuilt + "\n";
    for (const Finding &finding : target.findings)
      text += reportOf(finding, target, options);
  }
  return text;
}

} // namespace renest
