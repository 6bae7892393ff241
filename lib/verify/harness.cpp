#include "verify/harness.h"

#include "frontend/build_command.h"
#include "support/text.h"
#include "verify/harness_source.h"
#include "verify/runtime/tables.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

namespace renest {
namespace {

constexpr int mostEntries = 6;

const Words strictFlags = {"-fno-fast-math", "-fno-unsafe-math-optimizations", "-fmath-errno",
                           "-ffp-contract=off"};

/// Traps and callbacks, so that no sanitizer's library is needed.
Words tracingFlags(bool isClang) {
  Words flags = {"-O0",
                 "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset",
                 "-fsanitize-undefined-trap-on-error",
                 "-fsanitize=kernel-address,signed-integer-overflow,integer-divide-by-zero",
                 "-fsanitize=shift,vla-bound,float-cast-overflow",
                 isClang ? "-fsanitize=array-bounds" : "-fsanitize=bounds"};
  for (const std::string setting :
       {"asan-instrumentation-with-call-threshold=0", "asan-stack=0", "asan-globals=0"})
    llvm::append_range(flags, isClang ? Words{"-mllvm", "-" + setting} : Words{"--param", setting});
  return flags;
}

/// Gives room to the variables that the nest uses and another file defines.
Words externFlags(const inputs::Context &context) {
  std::map<std::string, int64_t> bytes;
  for (const inputs::Instance &instance : context.instances)
    for (const auto &[variable, area] : llvm::zip(instance.variables, instance.memory.areas))
      if (!variable.symbol.empty())
        bytes[variable.symbol] = area.elementBytes;
  Words flags;
  uint64_t offset = 0;
  for (const auto &[symbol, size] : bytes) {
    flags.push_back("-Wl,--defsym=" + symbol + "=renestExterns+" + std::to_string(offset));
    offset = llvm::alignTo(offset + size, 64);
  }
  if (offset > ExternBytes)
    throw Refusal("the arrays that other files define are too large");
  return flags;
}

Verdict difference(const std::string &how, const std::string &input) {
  return {.kind = Verdict::Differs, .reason = how, .input = input};
}

} // namespace

Words Harness::Answer::all(const std::string &tag) const {
  return contains(tag) ? at(tag) : Words();
}

std::string Harness::Answer::text(const std::string &tag) const {
  return contains(tag) ? at(tag).back() : "";
}

double Harness::Answer::number(const std::string &tag) const {
  double value = 0;
  llvm::to_float(text(tag), value);
  return value;
}

Harness::Harness(Workshop &workshop, const ParseRequest &unit, const Subject &subject, Sizes sizes)
    : workshop(workshop), directory(unit.directory), sizes(std::move(sizes)),
      command(compilingCommand(unit)) {
  ParseRequest request = unit;
  request.overlays[subject.path] = subject.text;
  context = inputs::contextOf(request, subject.path, subject.nest.begin, subject.nest.end);
  if (context.instances.empty())
    throw Refusal("its loop is not compiled in this build");
  if (const char *chosen = std::getenv(context.isCxx ? "CXX" : "CC");
      chosen && *chosen && command[0] == "cc") {
    const Words flags(command.begin() + 1, command.end());
    ParseRequest named = unit;
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(chosen, words);
    named.command.assign(words.begin(), words.end());
    llvm::append_range(named.command, flags);
    command = compilingCommand(named);
  }
  if (llvm::none_of(command, [](const std::string &word) { return word.starts_with("-O"); }))
    command.emplace_back("-O2");
  compiler = &workshop.compiler(command[0], directory);
}

Words Harness::flagsFor(Build build, const Subject &subject) const {
  Words flags = {"-w", "-URENEST_OFF", "-include", workshop.entryHeader(), "-iquote",
                 std::filesystem::path(context.mainFile).parent_path(),
                 // What the nest does not use is dropped, and so need not be defined.
                 "-ffunction-sections", "-no-pie",
                 "-Wl,--gc-sections,--unresolved-symbols=ignore-all,--wrap=main", "-lm"};
  if (compiler->isClang)
    flags.emplace_back("-Wno-everything");
  if (context.isCxx)
    flags.emplace_back("-fno-access-control");
  if (context.isCxx && !llvm::StringRef(command[0]).contains("++"))
    flags.emplace_back("-lstdc++");
  if (subject.uses.parallel)
    flags.emplace_back("-fopenmp");
  if (subject.uses.blas && llvm::none_of(command, [](const std::string &word) {
        return word.starts_with("-l") && word != "-lm";
      }))
    flags.emplace_back("-lopenblas");
  if (build != Build::Timed)
    llvm::append_range(flags, strictFlags);
  if (build == Build::Traced)
    llvm::append_range(flags, tracingFlags(compiler->isClang));
  llvm::append_range(flags, externFlags(context));
  return flags;
}

Harness::Program Harness::build(const Subject &subject, Build build) {
  const std::filesystem::path folder = workshop.newFolder();
  const Program program{folder / "harness", folder / "tables"};
  workshop.write(program.tables, harnessTables(subject, context, sizes));
  const std::vector<HarnessFile> files = harnessFiles(subject, context, folder);
  for (const HarnessFile &file : files)
    workshop.write(file.path, file.text);
  Words words = {command[0],  context.isCxx ? "-xc++" : "-xc", files[0].path,
                 "-xnone",    compiler->runtimeObject,         "-o",
                 program.path};
  llvm::append_range(words, llvm::drop_begin(command));
  llvm::append_range(words, flagsFor(build, subject));
  workshop.compile(words, directory);
  return program;
}

Harness::Answer Harness::ask(const Program &program, const char *task, const Words &inputs,
                             bool isTraced, std::chrono::seconds limit) {
  const std::filesystem::path folder = std::filesystem::path(program.path).parent_path();
  Words words = {program.path, task, program.tables, std::to_string(entry)};
  if (std::string_view(task) != "search") {
    words.push_back(folder / "inputs");
    workshop.write(words.back(), joined(inputs, "\n") + "\n");
  }
  const Workshop::Ended ended =
      workshop.run(words, folder, limit,
                   isTraced ? Words{"OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1"} : Words{});
  Answer answer;
  for (const llvm::StringRef line : llvm::split(ended.output, '\n'))
    answer[line.split(' ').first.str()].push_back(line.split(' ').second.str());
  if (ended.timedOut)
    answer["unable"] = {"the harness ran out of time"};
  else if (!answer.contains("done") && !answer.contains("differs") && !answer.contains("unable"))
    answer["unable"] = {
        "the harness crashed" +
        (ended.errors.empty() ? "" : ": " + llvm::StringRef(ended.errors).split('\n').first.str())};
  return answer;
}

Verdict Harness::compareAll(const Program &program, const Words &inputs, bool isTraced) {
  const Answer answer = ask(program, "compare", inputs, isTraced);
  if (answer.contains("differs"))
    return difference(answer.text("differs"), answer.text("input"));
  return {.reason = answer.text("unable"),
          .inputs = static_cast<int64_t>(answer.number("compared")),
          .fastInputs = static_cast<int64_t>(answer.number("fast"))};
}

Timing Harness::timeAt(const Program &timed, const Words &ladder) {
  const Answer answer = ask(timed, "time", ladder, false);
  timedEntry = entry;
  timedInput = answer.text("chosen");
  otherLargeInputs = answer.all("other");
  if (!answer.contains("block"))
    throw Refusal(answer.contains("unable") ? answer.text("unable")
                                            : "the block crashes at the sizes to time");
  return {answer.text("sizes"), answer.number("original"), answer.number("block"),
          answer.contains("fast")};
}

void Harness::compareLarge(const Program &traced, const Program &exact, Verdict &verdict) {
  Words inputs = {timedInput};
  // Where sizes are fixed and large, these are the only inputs.
  if (verdict.inputs == 0)
    llvm::append_range(inputs, otherLargeInputs);
  for (const std::string &input : inputs) {
    const Verdict large = compareAll(exact, {input}, false);
    verdict.inputs += large.inputs;
    verdict.fastInputs += large.fastInputs;
    if (large.kind != Verdict::Differs)
      continue;
    // Tracing is slow at these sizes, so it only settles whether the original is defined.
    const Verdict slowly = compareAll(traced, {input}, true);
    if (slowly.kind == Verdict::Differs || slowly.inputs > 0)
      verdict = large;
    else if (!slowly.reason.empty())
      verdict = {.reason = large.reason +
                           ", for an input too large to tell whether the original is defined: " +
                           large.input};
    else
      continue;
    return;
  }
}

Verdict Harness::verify(const Subject &subject) try {
  const Program traced = build(subject, Build::Traced);
  std::optional<Program> exact;
  Verdict total;
  int entries = 1;
  int verified = 0;
  for (entry = 0; entry < std::min(entries, mostEntries); ++entry) {
    const Answer search = ask(traced, "search", {}, true);
    entries = static_cast<int>(search.number("entries"));
    if (search.contains("differs"))
      return difference(search.text("differs"), search.text("input"));
    Verdict one{.reason = search.text("unable")};
    if (one.reason.empty()) {
      if (!exact)
        exact = build(subject, Build::Exact);
      one = compareAll(*exact, search.all("case"), false);
    }
    if (one.kind != Verdict::Differs && one.reason.empty()) {
      try {
        if (timedInput.empty())
          one.timing = timeAt(buildTimed(subject), search.all("size"));
      } catch (const Refusal &refusal) {
        one.reason = std::string("it is not timed: ") + refusal.what();
      }
      if (!timedInput.empty() && entry == timedEntry)
        compareLarge(traced, *exact, one);
    }
    if (one.kind == Verdict::Differs)
      return one;
    if (one.fastInputs == 0) {
      total.reason = one.reason.empty() ? "no input was compared on the fast path" : one.reason;
      continue;
    }
    ++verified;
    total.inputs += one.inputs;
    total.fastInputs += one.fastInputs;
    if (one.timing)
      total.timing = one.timing;
    else if (!one.reason.empty())
      total.reason = one.reason;
  }
  if (verified == 0)
    return {.reason = total.reason};
  if (verified < entries)
    total.reason = "this holds for " + std::to_string(verified) + " of its " +
                   std::to_string(entries) + " instantiations" +
                   (total.reason.empty() ? "" : "; for another, " + total.reason);
  total.kind = Verdict::Verified;
  total.isBounded = subject.uses.reassociate;
  total.compiler = command[0];
  for (const std::string &flag : command)
    if (flag.starts_with("-O") || flag.starts_with("-m"))
      total.compiler += " " + flag;
  return total;
} catch (const Refusal &refusal) {
  return {.reason = refusal.what()};
}

Timing Harness::time(const Subject &subject, const Program &timed) {
  const Program traced = build(subject, Build::Traced);
  for (entry = 0;; ++entry) {
    const Answer search = ask(traced, "search", {}, true);
    if (search.contains("differs"))
      throw Refusal("the planner's block differs from the original; run --verify");
    if (!search.contains("unable"))
      return timeAt(timed, search.all("size"));
    if (entry + 1 >= std::min<double>(search.number("entries"), mostEntries))
      throw Refusal(search.text("unable"));
  }
}

std::optional<double> Harness::race(const Program &timed, std::chrono::seconds limit) {
  const Answer answer = ask(timed, "race", {timedInput}, false, limit);
  return answer.contains("block") ? std::optional(answer.number("block")) : std::nullopt;
}

} // namespace renest
