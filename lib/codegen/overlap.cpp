#include "codegen/overlap.h"

#include "codegen/guard.h"
#include "support/text.h"

#include <algorithm>

namespace renest {
namespace {

using Entry = Footprints::Entry;

bool isUnreachable(const Array &array) {
  return array.origin == Array::Private || array.origin == Array::Temporary ||
         (array.origin == Array::Restrict && array.layout == Array::Dense);
}

bool mayOverlap(const Entry &a, const Entry &b) {
  const auto isObject = [](const Entry &each) {
    return each.array->origin == Array::Object && each.array->layout == Array::Dense;
  };
  return (a.isWritten || b.isWritten) && !isUnreachable(*a.array) && !isUnreachable(*b.array) &&
         !(isObject(a) && isObject(b));
}

/// Addresses, as text.
struct Range {
  std::string begin;
  std::string end;
};

std::string meet(const Range &a, const Range &b) {
  return "(" + a.begin + " < " + b.end + " && " + b.begin + " < " + a.end + ")";
}

class TestPrinter {
public:
  TestPrinter(const std::string &bail, ScalarPrinter &printer)
      : bail_(bail), printer_(printer), names_(printer.names) {}

  Lines lines;

  /// Arithmetic on addresses has no sign, so nothing here can overflow.
  Range declareRange(const std::string &wanted, const std::string &pointer, const std::string &size,
                     const Poly &first, const std::string &count, Lines &out) {
    const std::string begin = names_.fresh(wanted + "_begin");
    const std::string end = names_.fresh(wanted + "_end");
    std::string start = names_.reinterpret(address(), {pointer, Text::Unary}).text;
    if (first != 0)
      start += " + " + unsignedText(first) + " * " + size;
    const std::string length = count.empty() ? size : count + " * " + size;
    out.push_back(declaration(begin, "const " + address() + " " + begin + " = " + start + ", " +
                                         end + " = " + begin + " + " + length));
    return {begin, end};
  }

  /// A dense array, or the table of a `T **`.
  Range wholeOf(const Entry &entry) {
    std::string base = printer_.baseOf(entry.array->name);
    // A `std::array` is named as it is, and is no pointer.
    if (entry.array->lengthText == base + ".size()")
      base += ".data()";
    if (entry.isScalar)
      return declareRange(entry.array->name, "&" + base, "sizeof " + base, 0, "", lines);
    const Bounds rows = entry.rows.value_or(Bounds{});
    return declareRange(
        entry.array->name, base, "sizeof *" + base, rows.lower,
        entry.rows ? countOf(rows)
                   : names_.convert(address(), {entry.array->lengthText, Text::Choice}).text,
        lines);
  }

  Line forEachRow(const Entry &entry, const Bounds &rows,
                  const std::function<Lines(const Poly &, const Range &)> &body) {
    const Vocabulary::Scope scope(names_);
    std::string key;
    const std::string row = names_.fresh("row", &key);
    std::string pointer = printer_.print(Access{entry.array->name, {Poly::variable(key)}});
    if (entry.array->layout == Array::NestedVectors)
      pointer += ".data()";
    Lines inner;
    const Range range = declareRange("row", pointer, "sizeof *" + pointer, entry.columns.lower,
                                     countOf(entry.columns), inner);
    append(inner, body(Poly::variable(key), range));
    return loop(row, text(rows.lower),
                row + " <= " + printer_.indices.print(rows.upper).at(Text::Sum), row + "++",
                std::move(inner));
  }

  /// Rows come in any order: sorts the written ones, a batch at a time, and looks the others up.
  Line sortedTest(const Entry &written, const std::vector<const Entry *> &others) {
    constexpr int64_t batch = 2048;
    const Vocabulary::Scope scope(names_);
    std::string key;
    const std::string first = names_.fresh("first_row", &key);
    const Poly firstRow = Poly::variable(key);
    const std::string ends = names_.fresh("ends");
    const std::string count = names_.fresh("count", &key);
    const std::string bytes = names_.fresh("row_bytes");
    const Bounds all = written.rows.value_or(Bounds{});
    const Bounds rows{firstRow, firstRow + Poly::variable(key) - 1};
    Lines body = {
        declaration(ends,
                    address() + " " + ends + "[" + std::to_string(batch) + "], " + bytes + " = 0"),
        declaration(count, "const " + offset() + " " + count + " = " +
                               text(Poly::min(batch, all.upper - firstRow + 1))),
        forEachRow(written, rows,
                   [&](const Poly &row, const Range &range) {
                     return Lines{statement(ends + "[" + text(row - firstRow) + "] = " + range.end),
                                  statement(bytes + " = " + range.end + " - " + range.begin)};
                   }),
        shellSort(ends, count)};
    for (const Entry *other : others)
      body.push_back(forEachRow(
          *other, other->rows.value_or(Bounds{}), [&](const Poly &row, const Range &range) {
            const std::string low = names_.fresh("low");
            const std::string high = names_.fresh("high");
            const std::string middle = "(" + low + " + " + high + ") / 2";
            Lines search = {
                declaration(low, offset() + " " + low + " = 0, " + high + " = " + count),
                {.kind = Line::For,
                 .text = "; " + low + " < " + high + ";",
                 .body = {branch(ends + "[" + middle + "] <= " + range.begin,
                                 {statement(low + " = " + middle + " + 1")},
                                 {statement(high + " = " + middle)})}}};
            if (other == &written)
              search.push_back(
                  branch(printer_.indices.print(rows.contain(row)).text, {statement(low + "++")}));
            append(search, bailIfAny({low + " < " + count + " && " + ends + "[" + low + "] - " +
                                      bytes + " < " + range.end},
                                     bail_));
            return search;
          }));
    return loop(first, text(all.lower),
                first + " <= " + printer_.indices.print(all.upper).at(Text::Sum),
                first + " += " + std::to_string(batch), std::move(body));
  }

private:
  std::string address() { return names_.word("address"); }
  std::string offset() { return names_.word("offset"); }
  std::string text(const Poly &poly) { return printer_.indices.print(poly).text; }
  std::string unsignedText(const Poly &poly) {
    const Text value = printer_.indices.print(poly);
    return poly.constant().value_or(-1) >= 0 ? value.text : names_.convert(address(), value).text;
  }
  std::string countOf(const Bounds &bounds) {
    return unsignedText(bounds.upper - bounds.lower + 1);
  }

  Line loop(const std::string &name, const std::string &first, const std::string &test,
            const std::string &step, Lines body) {
    return {.kind = Line::For,
            .text = name + " = " + first + "; " + test + "; " + step,
            .name = name,
            .type = offset(),
            .body = std::move(body)};
  }

  Line shellSort(const std::string &values, const std::string &count) {
    const Vocabulary::Scope scope(names_);
    const std::string gap = names_.fresh("gap");
    const std::string next = names_.fresh("next");
    const std::string at = names_.fresh("at");
    const std::string held = names_.fresh("held");
    const std::string here = values + "[" + at + "]";
    const std::string before = values + "[" + at + " - " + gap + "]";
    const Line sink =
        loop(at, next, at + " >= " + gap + " && " + before + " > " + here, at + " -= " + gap,
             {declaration(held, "const " + address() + " " + held + " = " + here),
              statement(here + " = " + before), statement(before + " = " + held)});
    return loop(gap, "364", gap + " > 0", gap + " /= 3",
                {loop(next, gap, next + " < " + count, next + "++", {sink})});
  }

  const std::string &bail_;
  ScalarPrinter &printer_;
  Vocabulary &names_;
};

} // namespace

Footprints::Footprints(const Program &program, const Set &known) : region_(program.region) {
  for (const Invariant &invariant : region_.invariants)
    for (const Cell &cell : invariant.cells)
      if (std::ranges::none_of(cells_, [&](const Cell &each) {
            return each.addressText == cell.addressText && each.sizeText == cell.sizeText;
          }))
        cells_.push_back(cell);
  std::vector<std::vector<Use>> uses;
  for (const Array &array : region_.arrays)
    if (std::vector<Use> found = usesOfArray(program, array.name); !found.empty()) {
      entries_.push_back(
          {&array, std::ranges::any_of(found, &Use::isWrite), found[0].access.subscripts.empty()});
      uses.push_back(std::move(found));
    }
  for (size_t at = 0; at < entries_.size(); ++at)
    measure(entries_[at], uses[at], known);
}

bool Footprints::mayOverlapAnother(const Entry &entry) const {
  if (isUnreachable(*entry.array))
    return false;
  if (entry.isWritten && (!cells_.empty() || entry.array->layout == Array::RowPointers))
    return true;
  return std::ranges::any_of(
      entries_, [&](const Entry &other) { return &other != &entry && mayOverlap(entry, other); });
}

void Footprints::measure(Entry &entry, const std::vector<Use> &uses, const Set &known) {
  const Array &array = *entry.array;
  const bool isTested = mayOverlapAnother(entry);
  const bool hasRows = array.layout != Array::Dense;

  for (size_t dimension = 0; dimension < uses[0].access.subscripts.size(); ++dimension) {
    const bool isNeeded = isTested && (dimension == 0 || hasRows);
    std::vector<Evaluated> subscripts = subscriptsOf(uses, dimension);
    std::optional<Extent> extent;
    if (isNeeded)
      extent = extentOf(subscripts, known);
    if (extent) {
      assumptions_ = assumptions_ && extent->valid;
      (dimension == 0 ? entry.rows.emplace() : entry.columns) = extent->bounds;
    } else if (isNeeded && (array.lengthText.empty() || hasRows)) {
      throw Refusal("which elements of " + ticked(identifierOf(array.name)) +
                        " are read depends on data, so they could be ones that the nest writes; "
                        "declare the written pointers `restrict`",
                    uses[0].access.where);
    }
    if (!entry.isWritten)
      continue;
    // The dependences took different coordinates for different elements.
    const Shape shape = shapeOf(subscripts);
    if (shape.strides.size() == 1)
      continue;
    const auto spans = extentOf(shape, subscripts, known);
    if (!spans)
      throw Refusal("the rows of " + ticked(identifierOf(array.name)) + " cannot be told apart",
                    uses[0].access.where);
    if ((known & spans->valid & spans->distinct).isEmpty())
      throw Refusal("a subscript of " + ticked(identifierOf(array.name)) +
                        " runs past the end of its row, into the next",
                    uses[0].access.where);
    assumptions_ = assumptions_ && spans->valid && spans->distinct;
  }
  if (!hasRows || !isTested || !entry.rows)
    return;
  if (array.layout == Array::NestedVectors && !array.lengthText.empty()) {
    assumptions_ = assumptions_ && atLeast(entry.rows->lower, 0);
    return;
  }
  // The tests read every row pointer in the range, so the nest must too.
  Set unread = known & entry.rows->contain(Poly::variable(cellName(0)));
  for (const Use &use : uses)
    if (use.isCertain && isAffine(use.access.subscripts[0]))
      unread = unread - footprintOf({use.access.subscripts[0]}, use.domain);
  const Set dense = known - unread.keeping({});
  if (dense.isEmpty())
    throw Refusal(
        "some rows of " + ticked(identifierOf(array.name)) +
            " are skipped, or used only under a condition, so they cannot be tested for overlap",
        uses[0].access.where);
  assumptions_ = assumptions_ && dense.given(known).condition();
}

std::vector<Poly> Footprints::extents() const {
  std::vector<Poly> polys;
  for (const Entry &entry : entries_)
    for (const Bounds &bounds : {entry.rows.value_or(Bounds{}), entry.columns})
      polys.insert(polys.end(), {bounds.lower, bounds.upper, bounds.upper - bounds.lower});
  return polys;
}

Lines Footprints::overlapTests(const std::string &bail, ScalarPrinter &printer) const {
  TestPrinter out(bail, printer);
  std::vector<const Entry *> tables;
  /// Contiguous things. An entry's table of row pointers is only read.
  struct Flat {
    Entry entry;
    Range range;
  };
  std::vector<Flat> flats;
  const Array anything;
  for (const Entry &entry : entries_) {
    if (!mayOverlapAnother(entry))
      continue;
    if (entry.array->layout != Array::Dense)
      tables.push_back(&entry);
    if (entry.array->layout != Array::NestedVectors)
      flats.push_back(
          {entry.array->layout == Array::Dense ? entry : Entry{&anything}, out.wholeOf(entry)});
  }
  for (const Cell &cell : cells_)
    flats.push_back(
        {{&anything},
         out.declareRange(cell.addressText, cell.addressText, cell.sizeText, 0, "", out.lines)});

  std::vector<std::string> failures;
  for (auto a = flats.begin(); a != flats.end(); ++a)
    for (auto b = a + 1; b != flats.end(); ++b)
      if (mayOverlap(a->entry, b->entry))
        failures.push_back(meet(a->range, b->range));
  const auto isNested = [](const Entry *entry) {
    return entry->array->layout == Array::NestedVectors;
  };
  const auto addressOf = [&](const Entry *entry) {
    return printer.names.convert("const void *", {printer.pointerTo(entry->array->name)}).text;
  };
  for (const Entry *a : tables) {
    if (isNested(a) && !a->array->lengthText.empty() && a->rows)
      failures.push_back(
          printer.indices.print(a->rows->upper).at(Text::Sum) + " >= " +
          printer.names.convert(printer.names.word("offset"), {a->array->lengthText}).text);
    for (const Entry *b : tables)
      if (a < b && isNested(a) && isNested(b) && mayOverlap(*a, *b))
        failures.push_back(addressOf(a) + " == " + addressOf(b));
  }
  append(out.lines, bailIfAny(failures, bail));

  for (const Entry *table : tables) {
    Line rows =
        out.forEachRow(*table, table->rows.value_or(Bounds{}), [&](const Poly &, const Range &row) {
          std::vector<std::string> meetings;
          for (const Flat &flat : flats)
            if (mayOverlap(*table, flat.entry))
              meetings.push_back(meet(row, flat.range));
          return bailIfAny(meetings, bail);
        });
    if (rows.body.size() > 1)
      out.lines.push_back(std::move(rows));
    std::vector<const Entry *> others = tables;
    std::erase_if(others, [&](const Entry *other) { return isNested(table) && isNested(other); });
    if (table->isWritten && !others.empty()) {
      out.lines.push_back(
          comment("no row of " + readableName(table->array->name) + " may overlap another row"));
      out.lines.push_back(out.sortedTest(*table, others));
    }
  }
  return std::move(out.lines);
}

} // namespace renest
