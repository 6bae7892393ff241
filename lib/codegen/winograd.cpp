// The lanes of a vector are channels or filters, so every transform is plain vector arithmetic. A
// strip of tiles goes through `line`, one row of pixels at a time, which alone sees the borders.
#include "codegen/winograd.h"

#include "analysis/memory.h"
#include "analysis/winograd.h"
#include "codegen/loop_writer.h"

#include <array>

namespace renest {
namespace {

/// The rows of a matrix, as formulas in which `@2` is the third operand.
using Matrix = std::vector<std::string>;

struct Transforms {
  Matrix filter;
  Matrix input;
  Matrix output;
};

/// G, B' and A' of Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks" (2016).
Transforms transformsFor(int64_t outputs) {
  if (outputs == 2)
    return {{"@0", "(@0 + @2 + @1) / 2", "(@0 + @2 - @1) / 2", "@2"},
            {"@0 - @2", "@1 + @2", "@2 - @1", "@1 - @3"},
            {"@0 + @1 + @2", "@1 - @2 - @3"}};
  return {{"@0 / 4", "(@0 + @2 + @1) / -6", "(@0 + @2 - @1) / -6", "(@0 + 4 * @2 + 2 * @1) / 24",
           "(@0 + 4 * @2 - 2 * @1) / 24", "@2"},
          {"4 * @0 - 5 * @2 + @4", "(@4 - 4 * @2) + (@3 - 4 * @1)", "(@4 - 4 * @2) - (@3 - 4 * @1)",
           "(@4 - @2) + 2 * (@3 - @1)", "(@4 - @2) - 2 * (@3 - @1)", "4 * @1 - 5 * @3 + @5"},
          {"@0 + (@1 + @2) + (@3 + @4)", "(@1 - @2) + 2 * (@3 - @4)", "(@1 + @2) + 4 * (@3 + @4)",
           "(@1 - @2) + 8 * (@3 - @4) + @5"}};
}

/// The part of a loop that one iteration of its tile loop covers.
struct Part {
  Poly first;
  Poly count;
};

class WinogradPrinter : LoopWriter {
public:
  WinogradPrinter(const Node &loop, Convolution sum, Set known, ScalarPrinter &scalars,
                  VectorWidth &width)
      : LoopWriter(scalars, width, sum.output.type), sum_(std::move(sum)),
        blocks_(loop.winograd, sum_.output.type, names_.region().allowed),
        transforms_(transformsFor(loop.winograd)), buffers_(loop.buffers),
        known_(std::move(known)) {}

  Lines print() {
    Lines lines;
    line_ = vectors("line", {lineLength}, lines);
    append(lines, tiles(sum_.filters, blocks_.filters, filters_, [&] {
             return tiles(sum_.channels, blocks_.channels, channels_, [&] { return oneBlock(); });
           }));
    return lines;
  }

private:
  static constexpr int64_t taps = Convolution::taps;
  static constexpr int64_t lineLength = WinogradBlocks::stripWidth + taps - 1;
  static constexpr int64_t tilesInRegisters = 4;
  /// In the order of the loop's buffers.
  enum Points : uint8_t { Filters, Inputs, Sums };

  static std::string nameOf(const Convolution::Span &span, const std::string &suffix = "") {
    return readableName(span.loop) + suffix;
  }
  Access points(Points which, std::vector<Poly> subscripts) const {
    return {buffers_[which].name, std::move(subscripts)};
  }
  Bounds simple(const Bounds &bounds) const {
    return {simplified(bounds.lower, known_), simplified(bounds.upper, known_)};
  }

  /// A tile loop, which sets `part` for its body.
  Lines tiles(const Convolution::Span &span, int64_t size, Part &part,
              const std::function<Lines()> &body) {
    const Bounds bounds = simple(span.bounds);
    return loop(
        nameOf(span, "_first"), {bounds.lower, bounds.upper + 1}, size, [&](const Poly &first) {
          Lines lines;
          part = {first,
                  local(nameOf(span, "_count"), Poly::min(bounds.upper + 1 - first, size), lines)};
          append(lines, body());
          return lines;
        });
  }

  Lines forEachPanel(const Body &body) {
    const Poly count = blocks_.filters == blocks_.panel
                           ? 1
                           : Poly::quotient(filters_.count + blocks_.panel - 1, blocks_.panel);
    return loop("panel", {0, count}, 1, body);
  }

  Lines clearLine(int64_t length) {
    return unrolled("i", length, [&](const Poly &i) { return assign(at(line_, {i}), zeros_); });
  }

  Lines oneBlock() {
    Lines lines = commented(
        "transform a block of filters", forEachPanel([&](const Poly &panel) {
          return loop(nameOf(sum_.filters), {0, blocks_.panel}, lanes_, [&](const Poly &filter) {
            return loop(nameOf(sum_.channels), {0, channels_.count}, 1,
                        [&](const Poly &channel) { return oneFilter(panel, filter, channel); });
          });
        }));
    append(lines, tiles(sum_.rows, blocks_.outputs, rows_, [&] {
             return tiles(sum_.columns, WinogradBlocks::stripWidth, columns_,
                          [&] { return oneStrip(); });
           }));
    return lines;
  }

  Lines oneStrip() {
    Lines lines = inputTransform();
    append(lines, forEachPanel([&](const Poly &panel) {
             Lines both;
             const Poly done = panel * blocks_.panel;
             const Poly count =
                 blocks_.filters == blocks_.panel
                     ? filters_.count
                     : local("panel_count", Poly::min(filters_.count - done, blocks_.panel), both);
             append(both, products(panel, count));
             append(both, outputTransform({filters_.first + done, count}));
             return both;
           }));
    return lines;
  }

  Lines oneFilter(const Poly &panel, const Poly &filter, const Poly &channel) {
    const Poly first = panel * blocks_.panel + filter;
    const auto point = [&](const Poly &row, const Poly &column) {
      return vectorAt(points(Filters, {panel, row, column, channel, filter}));
    };
    const auto gather = [&](const Poly &lane) {
      return unrolled("row", taps, [&](const Poly &row) {
        return unrolled("column", taps, [&](const Poly &column) {
          const Access tap =
              sum_.filter.substitute({{sum_.filters.loop, filters_.first + first + lane},
                                      {sum_.channels.loop, channels_.first + channel},
                                      {sum_.rows.tap, row},
                                      {sum_.columns.tap, column}});
          return assign(at(line_, {row * taps + column, lane}), scalars_.print(tap));
        });
      });
    };
    Lines lines = clearLine(taps * taps);
    const Poly used = local("lanes_used", Poly::min(lanes_, filters_.count - first), lines);
    append(lines, loop("lane", {0, used}, 1, gather));
    const std::string half = vectors("half_done", {taps, blocks_.points}, lines);
    append(lines, unrolled("row", taps, [&](const Poly &row) {
             return transform(
                 transforms_.filter, taps, [&](const Poly &i) { return at(half, {row, i}); },
                 [&](const Poly &i) { return at(line_, {row * taps + i}); });
           }));
    append(lines, loop("column", {0, blocks_.points}, 1, [&](const Poly &column) {
             return transform(
                 transforms_.filter, taps, [&](const Poly &i) { return point(i, column); },
                 [&](const Poly &i) { return at(half, {i, column}); });
           }));
    return lines;
  }

  Lines inputTransform() {
    Lines lines;
    const Bounds pixels = simple(sum_.columns.pixels);
    const Poly first = local("pixels_first", Poly::max(pixels.lower - columns_.first, 0), lines);
    const Poly end =
        local("pixels_end", Poly::min(pixels.upper + 1 - columns_.first, lineLength), lines);
    append(lines,
           commented("transform a strip of tiles of the input",
                     loop(nameOf(sum_.channels), {0, channels_.count}, lanes_,
                          [&](const Poly &channel) { return inputLanes(channel, {first, end}); })));
    return lines;
  }

  Lines inputLanes(const Poly &channel, const Range &pixels) {
    const auto point = [&](const Poly &tile, const Poly &row, const Poly &column) {
      return vectorAt(points(Inputs, {tile, row, column, channel}));
    };
    Lines lines = loop("row", {0, blocks_.points}, 1, [&](const Poly &row) {
      const Poly pixel = rows_.first + row;
      const Access source = sum_.input.substitute({{sum_.rows.loop, pixel}});
      Lines one = clearLine(lineLength);
      one.push_back(
          branch(scalars_.indices.print(simple(sum_.rows.pixels).contain(pixel)).text,
                 moveLine(source, sum_.channels.loop,
                          {channels_.first + channel, channels_.count - channel}, pixels, false)));
      append(one, loop("tile", {0, blocks_.tiles}, 1, [&](const Poly &tile) {
               return transform(
                   transforms_.input, blocks_.points,
                   [&](const Poly &i) { return point(tile, row, i); },
                   [&](const Poly &i) { return at(line_, {tile * blocks_.outputs + i}); });
             }));
      return one;
    });
    append(lines, transformColumns(transforms_.input, point));
    return lines;
  }

  /// For each point, tiles by channels times channels by filters, in register tiles.
  Lines products(const Poly &panel, const Poly &filters) {
    Lines lines;
    const bool holdsTwo = blocks_.panel * sum_.output.type.bytes > widestVectorBytes;
    const Poly count =
        local("vectors", holdsTwo ? 2 : Poly::select(blocks_.panel - 2 * lanes_, 2, 1), lines);
    const auto onePoint = [&](const Poly &row, const Poly &column) {
      return loop("tile", {0, blocks_.tiles}, tilesInRegisters, [&](const Poly &tile) {
        return loop(nameOf(sum_.filters), {0, filters}, count * lanes_, [&](const Poly &filter) {
          return registerTile({panel, row, column}, tile, filter, count);
        });
      });
    };
    append(lines, loop("row", {0, blocks_.points}, 1, [&](const Poly &row) {
             return loop("column", {0, blocks_.points}, 1,
                         [&](const Poly &column) { return onePoint(row, column); });
           }));
    return commented("multiply, point by point, and sum over the channels", std::move(lines));
  }

  Lines registerTile(const std::array<Poly, 3> &place, const Poly &tile, const Poly &filter,
                     const Poly &count) {
    const Poly &panel = place[0];
    const Poly &row = place[1];
    const Poly &column = place[2];
    Lines lines;
    const std::string sums = vectors("sums", {2, tilesInRegisters}, lines);
    const auto forEachSum = [&](const std::function<Lines(const Poly &, const Poly &)> &body) {
      return unrolled("v", count, [&](const Poly &v) {
        return unrolled("t", tilesInRegisters, [&](const Poly &t) { return body(v, t); });
      });
    };
    append(lines, forEachSum([&](const Poly &v, const Poly &t) {
             return assign(at(sums, {v, t}), zeros_);
           }));
    append(lines, loop(nameOf(sum_.channels), {0, channels_.count}, 1, [&](const Poly &channel) {
             return unrolled("v", count, [&](const Poly &v) {
               // Unless it is volatile, gcc loads it again for each tile, which costs a third.
               const std::string name = names_.fresh("factor");
               const Access factor =
                   points(Filters, {panel, row, column, channel, filter + v * lanes_});
               Lines one = {declaration(name, "const " + vector_ + " " + name + " = " +
                                                  vectorAt(factor, "const volatile "))};
               append(one, unrolled("t", tilesInRegisters, [&](const Poly &t) {
                        const Access pixel = points(Inputs, {tile + t, row, column, channel});
                        return assign(at(sums, {v, t}), scalars_.print(pixel) + " * " + name, "+=");
                      }));
               return one;
             });
           }));
    append(lines, forEachSum([&](const Poly &v, const Poly &t) {
             return assign(vectorAt(points(Sums, {tile + t, row, column, filter + v * lanes_})),
                           at(sums, {v, t}));
           }));
    return lines;
  }

  Lines outputTransform(const Part &panel) {
    const auto forLanes = [&](const Poly &filter) {
      const auto point = [&](const Poly &tile, const Poly &row, const Poly &column) {
        return vectorAt(points(Sums, {tile, row, column, filter}));
      };
      Lines lines = transformColumns(transforms_.output, point);
      append(lines, loop("row", {0, rows_.count}, 1, [&](const Poly &row) {
               Lines one = loop("tile", {0, blocks_.tiles}, 1, [&](const Poly &tile) {
                 return transform(
                     transforms_.output, blocks_.points,
                     [&](const Poly &i) { return at(line_, {tile * blocks_.outputs + i}); },
                     [&](const Poly &i) { return point(tile, row, i); });
               });
               const Part part{panel.first + filter, panel.count - filter};
               append(one, moveLine(sum_.output.substitute({{sum_.rows.loop, rows_.first + row}}),
                                    sum_.filters.loop, part, {0, columns_.count}, true));
               return one;
             }));
      return lines;
    };
    return commented("transform the sums back, and add them to the output",
                     loop(nameOf(sum_.filters), {0, panel.count}, lanes_, forLanes));
  }

  /// Loads a range of `line` from a row of the input, or adds it to one of the output. The lanes
  /// are the first of `part` of the loop `across`.
  Lines moveLine(const Access &row, const std::string &across, const Part &part, const Range &range,
                 bool isOut) {
    const auto element = [&](const Poly &column, const Poly &lane) {
      return row.substitute(
          {{sum_.columns.loop, columns_.first + column}, {across, part.first + lane}});
    };
    const auto move = [&](const std::string &memory, const std::string &held) {
      return isOut ? assign(memory, held, "+=") : assign(held, memory);
    };
    const auto wholeVector = [&](const Access &first) {
      return vectorAt(first, isOut ? "" : "const ");
    };
    const auto square = [&](const Poly &column) {
      Lines lines;
      const std::string turned = isOut ? vectors("turned", {lanes_}, lines) : "";
      const auto memory = [&](const Poly &lane) { return wholeVector(element(column, lane)); };
      const Place held = [&](const Poly &lane) { return at(line_, {column + lane}); };
      const Place own = [&](const Poly &lane) { return at(turned, {lane}); };
      lines.push_back(isOut ? transpose(own, held) : transpose(held, memory));
      if (isOut)
        append(lines, unrolled("lane", lanes_,
                               [&](const Poly &lane) { return move(memory(lane), own(lane)); }));
      return lines;
    };
    Lines lines;
    const Poly used = local("lanes_used", Poly::min(lanes_, part.count), lines);
    const Poly &first = range.first;
    const Poly &end = range.end;
    Poly rest = first;
    if (const bool isPlanar = isContiguousAlong(row, sum_.columns.loop);
        isPlanar || isContiguousAlong(row, across)) {
      const Poly whole = isPlanar ? first + Poly::quotient(end - first, lanes_) * lanes_ : end;
      rest = local("vectors_end", Poly::select(used - lanes_, whole, first), lines);
      append(lines, isPlanar ? loop("column", {first, rest}, lanes_, square)
                             : loop("column", {first, rest}, 1, [&](const Poly &column) {
                                 return move(wholeVector(element(column, 0)), at(line_, {column}));
                               }));
    }
    append(lines, loop("column", {rest, end}, 1, [&](const Poly &column) {
             return loop("lane", {0, used}, 1, [&](const Poly &lane) {
               return move(scalars_.print(element(column, lane)), at(line_, {column, lane}));
             });
           }));
    return lines;
  }

  template <typename Point>
  Lines transformColumns(const Matrix &matrix, const Point &point) {
    return loop("tile", {0, blocks_.tiles}, 1, [&](const Poly &tile) {
      return loop("column", {0, blocks_.points}, 1, [&](const Poly &column) {
        const Place place = [&](const Poly &row) { return point(tile, row, column); };
        return transform(matrix, blocks_.points, place, place);
      });
    });
  }

  Lines transform(const Matrix &matrix, int64_t operands, const Place &to, const Place &from) {
    Lines lines;
    const std::string held = vectors("d", {operands}, lines);
    append(lines,
           unrolled("i", operands, [&](const Poly &i) { return assign(at(held, {i}), from(i)); }));
    for (int64_t row = 0; row < std::ssize(matrix); ++row) {
      std::string formula = matrix[row];
      for (size_t found = 0; (found = formula.find('@')) != std::string::npos;)
        formula.replace(found, 2, at(held, {formula[found + 1] - '0'}));
      append(lines, assign(to(row), formula));
    }
    return lines;
  }

  Convolution sum_;
  WinogradBlocks blocks_;
  Transforms transforms_;
  const std::vector<Buffer> &buffers_;
  Set known_;
  std::string line_;
  Part filters_;
  Part channels_;
  Part rows_;
  Part columns_;
};

} // namespace

Lines printWinograd(const Node &loop, const Set &known, ScalarPrinter &scalars,
                    VectorWidth &width) {
  const Convolution sum = convolutionIn(loop);
  const Condition runs = Set(sum.outer).given(known).condition();
  Lines lines = WinogradPrinter(loop, sum, known & sum.outer, scalars, width).print();
  return runs.isTrue() ? lines : Lines{branch(scalars.indices.print(runs).text, std::move(lines))};
}

} // namespace renest
