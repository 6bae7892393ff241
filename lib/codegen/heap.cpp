#include "codegen/heap.h"

#include "analysis/legality.h"
#include "analysis/memory.h"
#include "codegen/errno_address.h"
#include "codegen/guard.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

const std::string padding = std::to_string(heapPadding);

std::string startKeyOf(const Buffer &buffer) { return buffer.name + "$at"; }

/// The buffer's bytes, multiplied out in `type`.
std::string bytesText(const Buffer &buffer, const std::string &type, ScalarPrinter &printer) {
  Poly fixed = bytesOf(buffer.type);
  std::string text;
  for (const Poly &extent : buffer.extents)
    if (extent.constant())
      fixed = fixed * extent;
    else
      text += " * " + printer.names.convert(type, printer.indices.print(extent)).text;
  return fixed.str() + text;
}

Line constant(const std::string &name, const std::string &value, Vocabulary &names) {
  return declaration(name, "const " + names.word("address") + " " + name + " = " + value);
}

} // namespace

Heap::Heap(const Node &tree, ScalarPrinter &printer) : printer_(printer), names_(printer.names) {
  const auto add = [&](const Node &node) {
    std::ranges::copy_if(node.buffers, std::back_inserter(buffers_),
                         [](const Buffer &buffer) { return buffer.home != Buffer::Stack; });
  };
  add(tree);
  forEachLoop(tree, add);
}

Lines Heap::sizeTest(const Set &known, const std::string &bail) {
  if (std::ranges::all_of(buffers_, [](const Buffer &buffer) { return buffer.capacity == 0; }))
    return {};
  std::vector<std::string> failures;
  std::vector<std::string> terms;
  for (const Buffer &buffer : buffers_) {
    for (const Poly &extent : buffer.extents)
      if (!isNonNegative(extent, known & lanesRange()))
        failures.push_back(printer_.indices.print(below(extent, 0)).at(Text::Compare));
    // No product of sizes overflows a double.
    terms.push_back(bytesText(buffer, "double", printer_));
  }
  const int64_t room =
      names_.region().allowed.scratchBytes - heapPadding * (std::ssize(buffers_) + 1);
  failures.push_back(joined(terms, " + ") + " > " + std::to_string(room) + ".0");
  return bailIfAny(failures, bail);
}

std::string Heap::layOut(Buffer::Home home, const std::string &total, Lines &lines) {
  std::string next = "0";
  for (const Buffer &buffer : buffers_) {
    if (buffer.home != home)
      continue;
    const std::string start =
        names_.declareAt(0, startKeyOf(buffer), readableName(buffer.name) + "_at");
    lines.push_back(constant(start, next, names_));
    next =
        joined(std::vector<std::string>{start, "+",
                                        "(" + bytesText(buffer, names_.word("address"), printer_),
                                        "+", padding + ")", "/", padding, "*", padding},
               " ");
  }
  lines.push_back(constant(names_.word(total), next, names_));
  return names_.word(total);
}

Lines Heap::countThreads(const std::string &shared, const std::string &bail) {
  const std::string threads = names_.word("threads");
  const std::string most = "(" +
                           std::to_string(names_.region().allowed.scratchBytes - heapPadding) +
                           " - " + shared + ") / " + names_.word("part_bytes");
  // Threads that the source asks for must be kept; those that --parallel adds need not.
  const std::string tooMany = names_.region().isThreaded ? bail : threads + " = " + most;
  return {declaration("", names_.word("address") + " " + threads + " = 0, " +
                              names_.word("parts_taken") + " = 0, " + names_.word("part") + " = 0"),
          directive("#ifdef _OPENMP"),
          directive("#pragma omp parallel reduction(+: " + threads + ")"),
          directive("#endif"),
          statement(threads + "++"),
          branch(threads + " > " + most, {statement(tooMany)})};
}

Lines Heap::allocate(const Set &known, const std::string &bail) {
  if (!isUsed())
    return {};
  Lines lines = sizeTest(known, bail);
  const std::string error = names_.word("error");
  const std::string before = names_.word("error_before");
  append(lines, errnoAddress(error, names_));
  lines.push_back(declaration("", "int " + before + " = *" + error));
  std::string bytes = layOut(Buffer::Heap, "shared_bytes", lines);
  if (std::ranges::count(buffers_, Buffer::ThreadHeap, &Buffer::home) > 0) {
    const std::string part = layOut(Buffer::ThreadHeap, "part_bytes", lines);
    append(lines, countThreads(bytes, bail));
    bytes += " + " + names_.word("threads") + " * " + part;
  }
  const std::string memory = names_.word("memory");
  append(lines, {declaration("", "void *const " + memory + " = __builtin_malloc(" + bytes + " + " +
                                     padding + ")"),
                 constant(names_.word("heap"),
                          "(" + names_.reinterpret(names_.word("address"), {memory}).text + " + " +
                              padding + ") / " + padding + " * " + padding,
                          names_),
                 statement("*" + error + " = " + before)});
  append(lines, bailIfAny({"!" + memory}, bail));
  return lines;
}

/// A team has at most `threads` members, so the tickets that they draw differ modulo that.
void Heap::claimParts(Lines &lines) {
  const std::string part = names_.word("part");
  const std::string threads = names_.word("threads");
  for (Line &line : lines) {
    const auto pragma = std::ranges::find_if(
        line.pragmas, [](const std::string &each) { return each.starts_with("#pragma omp"); });
    if (pragma == line.pragmas.end() || !mentionsName(line.body, part)) {
      claimParts(line.body);
      claimParts(line.otherwise);
      continue;
    }
    *pragma +=
        " num_threads(" + names_.convert("int", {threads}).text + ") firstprivate(" + part + ")";
    const std::string ticket =
        "__atomic_fetch_add(&" + names_.word("parts_taken") + ", 1, __ATOMIC_RELAXED)";
    const std::string first = names_.word("heap") + " + " + names_.word("shared_bytes");
    line.body.insert(
        line.body.begin(),
        branch("!" + part,
               {statement(joined(std::vector<std::string>{part, "=", first, "+", ticket, "%",
                                                          threads, "*", names_.word("part_bytes")},
                                 " "))}));
  }
}

Lines Heap::release(Lines loops) {
  if (!isUsed())
    return loops;
  if (names_.hasWord("part_bytes"))
    claimParts(loops);
  const std::string error = "*" + names_.word("error");
  const std::string before = names_.word("error_before");
  append(loops, {statement(before + " = " + error),
                 statement("__builtin_free(" + names_.word("memory") + ")"),
                 statement(error + " = " + before)});
  return loops;
}

Line heapDeclaration(const Buffer &buffer, ScalarPrinter &printer) {
  Vocabulary &names = printer.names;
  std::string rows;
  for (size_t at = 1; buffer.capacity == 0 && at < buffer.extents.size(); ++at)
    rows += "[" + printer.indices.print(buffer.extents[at]).text + "]";
  const auto pointer = [&](const std::string &declarator) {
    return buffer.type.str() + (rows.empty() ? " *" + declarator : " (*" + declarator + ")" + rows);
  };
  const std::string name = names.declare(buffer.name);
  const std::string start = names.word(buffer.home == Buffer::Heap ? "heap" : "part") + " + " +
                            names.find(startKeyOf(buffer)).value_or("");
  return declaration(name, pointer("const __restrict " + name) + " = " +
                               names.reinterpret(pointer(""), {start, Text::Sum}).text);
}

} // namespace renest
