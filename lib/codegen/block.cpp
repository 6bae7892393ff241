#include "codegen/block.h"

#include "codegen/errno_address.h"
#include "codegen/heap.h"
#include "codegen/library_calls.h"
#include "codegen/loop_printer.h"
#include "codegen/threads.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

/// A constexpr function can have no `goto`, and `if constexpr` would leave its label unused.
bool needsLambda(const Dialect &dialect) { return dialect.isConstexpr || dialect.isDependent; }

std::vector<std::string> capacityTests(const Node &tree, const IndexPrinter &indices) {
  std::vector<std::string> failures;
  const auto add = [&](const Node &node) {
    for (const Buffer &buffer : node.buffers) {
      Poly elements = 1;
      for (const Poly &extent : buffer.extents)
        elements = elements * extent;
      if (buffer.capacity == 0 || buffer.home != Buffer::Stack)
        continue;
      const std::string failure = indices.print(below(buffer.capacity, elements)).text;
      if (std::ranges::count(failures, failure) == 0)
        failures.push_back(failure);
    }
  };
  add(tree);
  forEachLoop(tree, add);
  return failures;
}

bool gainsOnlyByThreads(const CheckedSchedule &schedule) {
  const Region &region = schedule.program().region;
  bool hasThreads = false;
  bool hasLanes = false;
  forEachLoop(schedule.tree(), [&](const Node &loop) {
    hasThreads |= loop.isThreaded();
    hasLanes |= loop.isLanes() || loop.winograd != 0;
  });
  return region.allowed.parallel && !region.isThreaded && hasThreads && !hasLanes;
}

/// With -ffast-math, compilers reorder sums and call libm on whole vectors. A block could at best
/// match that, so it gives way if such a call is among its deepest statements.
bool yieldsToFastMath(const Region &region) {
  const auto depth = [](const Statement &each) { return each.scope.loops.size(); };
  const size_t deepest = depth(std::ranges::max(region.statements, {}, depth));
  bool hasCall = false;
  for (const Statement &statement : region.statements)
    if (depth(statement) == deepest)
      forEachNode(statement, [&](const ExprPtr &node) {
        hasCall |= node->errnoValues != Expr::NoErrno && !node->text.starts_with("__builtin_sqrt");
      });
  return hasCall;
}

Lines owedSwaps(const Region &region, ScalarPrinter &printer) {
  Lines lines;
  for (const Loop &loop : region.loops)
    for (const auto &[first, second] : loop.swaps) {
      const std::string &a = region.findArray(first)->swappedText;
      const std::string &b = region.findArray(second)->swappedText;
      const Invariant *base = region.findInvariant(first);
      const bool isContainer = region.findArray(first)->layout == Array::NestedVectors ||
                               (base != nullptr && base->text.ends_with(".data()"));
      const std::string held = printer.names.fresh("held");
      const auto text = [](const auto &...parts) { return (std::string() + ... + parts); };
      const Lines swap =
          isContainer ? Lines{statement(text(a, ".swap(", b, ")"))}
                      : Lines{declaration(held, text("__typeof__(&*", a, ") ", held, " = ", a)),
                              statement(text(a, " = ", b)), statement(text(b, " = ", held))};
      lines.push_back(branch(
          printer.indices.print(equal(Poly::remainder(loop.swapsOwed.value_or(0), 2), 1)).text,
          swap));
    }
  return lines;
}

std::string allOf(const std::vector<std::string> &tests) {
  constexpr size_t longestLine = 84;
  const std::string line = joined(tests, " && ");
  if (line.size() <= longestLine)
    return line.empty() ? "1" : line;
  std::string text;
  for (const std::string &test : tests) {
    const size_t used = text.size() - (text.rfind('\n') + 1);
    if (!text.empty())
      text += used + test.size() > longestLine ? "\n&& " : " && ";
    text += test;
  }
  return text;
}

void assembleLambda(const std::vector<Version> &versions, const Dialect &dialect, Code &code) {
  constexpr int constexprLambdas = 2017;
  if (dialect.isConstexpr && dialect.year < constexprLambdas)
    throw Refusal("a loop in a constexpr function can be rewritten only from C++17 on");
  const auto put = [&](int depth, const std::string &text) {
    layOut({{.text = text}}, depth, {}, code.lines);
  };
  const bool isExtension = dialect.year < constexprLambdas;
  if (isExtension) {
    put(0, "#pragma GCC diagnostic push");
    put(0, "#pragma GCC diagnostic ignored \"-Wc++17-extensions\"");
    code.buildConditions.emplace_back("__GNUC__ >= 12 || defined __clang__");
  }
  put(0, std::string("if (") +
             (dialect.isConstexpr ? "__builtin_is_constant_evaluated() || " : "") +
             "![&]() __attribute__((__always_inline__)) -> bool {");
  for (const Version &version : versions) {
    Lines body = version.lines;
    body.push_back(statement("return true"));
    if (!version.head.empty())
      body = {branch(allOf(version.head), std::move(body))};
    put(1, "if constexpr (" + allOf(version.staticTests) + ") {");
    layOut(body, 2, {}, code.lines);
    put(1, "}");
  }
  put(1, "return false;");
  if (isExtension)
    put(0, "#pragma GCC diagnostic pop");
  put(0, "}())");
}

} // namespace

Version printVersion(const CheckedSchedule &schedule, SizeTest sizeTest, const std::string &label) {
  const Region &region = schedule.program().region;
  const std::string bail = needsLambda(region.dialect) ? "return false" : "goto " + label;
  ScalarPrinter printer(region);
  Vocabulary &names = printer.names;
  Lines lines = {
      declaration(names.word("offset"), "typedef __PTRDIFF_TYPE__ " + names.word("offset")),
      declaration(names.word("address"), "typedef __UINTPTR_TYPE__ " + names.word("address"))};
  // A library call has a size test of its own.
  const bool hasCalls = callsLibrary(schedule.tree());
  Guard guard = guardFor(schedule, hasCalls ? SizeTest::NotEmpty : sizeTest, bail, printer);
  LibraryCalls calls = withLibraryCalls(schedule, guard.known, sizeTest, bail, printer);
  append(guard.lines, std::move(calls.lines));
  VectorWidth width(schedule, names);
  std::vector<std::string> failures = capacityTests(schedule.tree(), printer.indices);
  if (sizeTest == SizeTest::Pays && gainsOnlyByThreads(schedule))
    if (const std::string pays = paysForThreads(schedule.tree(), printer); !pays.empty())
      failures.push_back("!(" + pays + ")");
  Lines loops = bailIfAny(failures, bail);
  Heap heap(schedule.tree(), printer);
  append(loops, heap.allocate(guard.known, bail));
  const bool testsCapacity = !loops.empty();
  append(loops, heap.release(LoopPrinter(printer, width).print(calls.tree, calls.known)));
  append(loops, owedSwaps(region, printer));

  Version version{region.staticTests, guard.head};
  version.uses.blas = hasCalls;
  version.uses.reassociate = region.changesRounding;
  forEachLoop(schedule.tree(), [&](const Node &loop) {
    version.uses.parallel |= loop.share != Node::Serial && loop.share != Node::Cyclic &&
                             region.allowed.parallel && !region.isThreaded;
  });
  version.bails = testsCapacity || mentionsName(guard.lines, bail);
  append(lines, std::move(guard.lines));
  // Where declarations must come first, the width's need braces that no `#if` cuts through.
  Lines rest = width.prologue();
  append(rest, std::move(loops));
  append(rest, width.epilogue());
  if (region.dialect.declaresFirst)
    lines.push_back(block(std::move(rest)));
  else
    append(lines, std::move(rest));
  dropUnusedDeclarations(lines);
  mergeDeclarations(lines, "const " + names.word("offset") + " ");
  mergeDeclarations(lines, "const int ");
  for (const std::string &name : region.outerVariables)
    if (!mentionsName(lines, name))
      version.keepsakes.push_back(statement(names.convert("void", {name}).text));
  version.lines = std::move(lines);
  version.buildConditions = width.buildConditions();
  std::ranges::copy(calls.buildConditions, std::back_inserter(version.buildConditions));
  if (names.hasWord(raisedErrno) || heap.isUsed())
    version.buildConditions.push_back(errnoBuildCondition);
  if (sizeTest == SizeTest::Pays && !version.uses.parallel && !hasCalls && yieldsToFastMath(region))
    version.buildConditions.emplace_back("!defined __FAST_MATH__");
  if (heap.isUsed())
    version.uses.scratchBytes = region.allowed.scratchBytes;
  // Left to guess, gcc starves the original of registers, which slows small sizes by a third.
  if (sizeTest == SizeTest::Pays && !version.head.empty() && !names.vectorTypes().empty())
    version.head = {"__builtin_expect_with_probability(" + allOf(version.head) + ", 1, 0.4)"};
  return version;
}

Code assemble(const std::vector<Version> &versions, const Dialect &dialect,
              const std::string &label, bool mayReplace) {
  Code code;
  constexpr int c99 = 1999;
  const Style style{!dialect.isCxx && dialect.year < c99, dialect.declaresFirst};
  if (mayReplace && !versions[0].needsOriginal() && !dialect.isConstexpr) {
    code.fallsBack = false;
    Lines lines = versions[0].lines;
    append(lines, versions[0].keepsakes);
    layOut({block(std::move(lines))}, 0, style, code.lines);
  } else if (needsLambda(dialect)) {
    assembleLambda(versions, dialect, code);
  } else {
    for (const Version &version : versions) {
      std::vector<std::string> tests = version.staticTests;
      std::ranges::copy(version.head, std::back_inserter(tests));
      layOut({{.text = (code.lines.empty() ? "if (" : "} else if (") + allOf(tests) + ") {"}}, 0,
             style, code.lines);
      layOut(version.lines, 1, style, code.lines);
    }
    code.lines.push_back({0, "} else"});
    if (std::ranges::any_of(versions, &Version::bails))
      code.lines.push_back({0, label + ":"});
  }
  for (const Version &version : versions)
    for (const std::string &condition : version.buildConditions)
      if (std::ranges::count(code.buildConditions, condition) == 0)
        code.buildConditions.push_back(condition);
  return code;
}

} // namespace renest
