#include "codegen/guard.h"

#include "codegen/overlap.h"
#include "codegen/products.h"
#include "support/text.h"

#include <algorithm>
#include <utility>

namespace renest {
namespace {

/// With fewer iterations than this in its vector or innermost loop, a nest is best as it is.
constexpr int64_t smallestExtent = 24;
constexpr int64_t smallestSquare = 8;
constexpr int64_t tileRowBytes = 64;
constexpr int64_t fewestGroups = 3;

/// The sizes for which a statement sees `count` values of one counter.
Set spans(const Statement &statement, const std::string &counter, int64_t count) {
  const Poly value = Poly::variable(counter);
  const Condition &domain = statement.scope.domain;
  return Set(domain && primed(domain) && atLeast(primed(value), value + count - 1))
      .keeping({})
      .hull();
}

/// Whether no bound or test ties the counter to another.
bool isUntied(const Statement &statement, const std::string &counter) {
  Names others(statement.scope.loops.begin(), statement.scope.loops.end());
  others.erase(counter);
  return std::ranges::none_of(statement.scope.domain.conjuncts(), [&](const Condition &test) {
    return test.mentionsAny({counter}) && test.mentionsAny(others);
  });
}

Set sizesThatPay(const CheckedSchedule &schedule, SizeTest sizeTest) {
  const std::vector<Statement> &statements = schedule.program().region.statements;
  std::vector<Placed> pieces = piecesIn(schedule.tree());
  std::erase_if(pieces, [](const Placed &placed) { return placed.piece->counters.empty(); });
  const auto weight = [&](const Placed &placed) {
    return std::tuple(placed.piece->counters.size(), placed.loops.size(),
                      operationsIn(placed.piece->statement));
  };
  std::erase_if(pieces, [&](const Placed &placed) {
    return std::ranges::count(schedule.program().finals, placed.piece->statement.name,
                              &Statement::name) > 0;
  });
  if (pieces.empty())
    return {};
  const Placed &hottest = *std::ranges::max_element(pieces, {}, weight);
  const Statement &source = statements[hottest.piece->origin];
  Set sizes = Set(source.scope.domain).keeping({}).hull();
  if (sizeTest != SizeTest::Pays || std::ranges::any_of(hottest.loops, &Node::winograd))
    return sizes;
  const auto require = [&](const std::string &counter, int64_t count) {
    if (const Set both = sizes & spans(source, counter, count); !both.isEmpty())
      sizes = both;
  };
  // Rows that share their loads gain from the first full tile on, unless the lanes end at a
  // diagonal.
  const bool isJammed = std::ranges::count(hottest.loops, Node::Jam, &Node::kind) > 0;
  const auto vectorExtent = [&](const std::string &counter) {
    return isJammed && isUntied(source, counter) && schedule.laneBytes() >= 4
               ? tileRowBytes / schedule.laneBytes()
               : smallestExtent;
  };
  bool hasVectors = false;
  for (const Node *loop : hottest.loops) {
    const auto counter = std::ranges::find_if(source.scope.loops, [&](const std::string &each) {
      return hottest.piece->counters.at(each).mentions(loop->name);
    });
    if (!loop->isLanes() || counter == source.scope.loops.end())
      continue;
    const bool isVector = loop->kind == Node::Vector;
    hasVectors |= isVector;
    require(hottest.piece->counters.contains(loop->name) ? loop->name : *counter,
            isVector ? vectorExtent(*counter) : loop->size.constant().value_or(1));
  }
  if (!hasVectors)
    require(source.scope.loops.back(), smallestExtent);
  // Starting and merging partial results takes as long as two groups of terms.
  if (const std::vector<std::string> &loops = source.scope.loops;
      loops.size() > 1 && loops.end()[-2].starts_with(identifierOf(loops.back()) + "_group"))
    require(loops.end()[-2], fewestGroups);
  // Rows too short for a square would be copied in vain, unless jammed rows share the copy.
  if (isJammed)
    return sizes;
  forEachLoop(schedule.tree(), [&](const Node &loop) {
    if (loop.kind == Node::Transposed && hottest.piece->counters.contains(loop.name))
      require(loop.name, smallestSquare);
  });
  return sizes;
}

void collectDivisors(const Poly &poly, Condition &positive) {
  for (const auto &[monomial, coefficient] : poly.terms())
    for (const AtomPtr &atom : monomial) {
      for (const Poly &operand : atom->operands)
        collectDivisors(operand, positive);
      if ((atom->kind == Atom::Quotient || atom->kind == Atom::Remainder) &&
          isAffine(atom->operands[1]) && isInvariant(atom->operands[1].variables()))
        positive = positive && atLeast(atom->operands[1], 1);
    }
}

/// Tests a product of sizes factor by factor, which is shorter and cannot overflow.
Condition byFactors(const Condition &condition) {
  Condition tests;
  for (const Condition &test : condition.conjuncts()) {
    const Poly::Terms &terms = test.poly.terms();
    if (test.kind != Condition::AtLeastZero || terms.size() != 1 || terms.begin()->second < 0) {
      tests = tests && test;
      continue;
    }
    for (const AtomPtr &factor : terms.begin()->first)
      tests = tests && atLeast(Poly({factor}, 1), 0);
    tests = tests && test;
  }
  return tests;
}

bool isLinear(const Condition &test) {
  return test.operands.empty() && std::ranges::all_of(test.poly.terms(), [](const auto &term) {
           constexpr int64_t smallFactor = 1024;
           return term.first.empty() ||
                  (term.first.size() == 1 && term.first[0]->kind == Atom::Variable &&
                   std::abs(term.second) < smallFactor);
         });
}

/// Whether it is an int in every build.
bool isNarrow(const Invariant &invariant) {
  return invariant.type.kind == Type::Signed && invariant.type.bytes == 4 &&
         !invariant.isRetypable && !invariant.hint;
}

class GuardBuilder {
public:
  GuardBuilder(const CheckedSchedule &schedule, const std::string &bail, ScalarPrinter &printer)
      : schedule_(schedule), program_(schedule.program()), region_(program_.region), bail_(bail),
        printer_(printer), names_(printer.names) {}

  Guard build(SizeTest sizeTest) {
    Condition divisors;
    forEachPoly(program_, [&](const Poly &poly) { collectDivisors(poly, divisors); });
    indices_ = integersOf(program_);
    Condition ranges;
    for (const Invariant &invariant : region_.invariants)
      if (indices_.contains(invariant.name)) {
        const Poly value = Poly::variable(invariant.name);
        const bool isSigned = invariant.type.kind == Type::Signed;
        ranges = ranges && Bounds{isSigned ? INT32_MIN : 0, INT32_MAX}.contain(value);
        if (!isSigned)
          guard_.known = guard_.known & atLeast(value, 0);
      }
    ranges_ = Set(ranges);
    const Set unconditional = guard_.known;

    require(divisors);
    if (sizeTest != SizeTest::None)
      require(sizesThatPay(schedule_, sizeTest).given(guard_.known).condition());
    for (const Assumption &assumption : region_.assumptions)
      assume(assumption);
    const Footprints footprints(program_, guard_.known);
    require(byFactors(footprints.assumptions()));

    Set tested = unconditional;
    openWith(tested);
    loadInvariants(tested);
    std::vector<Poly> evaluated = footprints.extents();
    forEachPoly(program_, [&](const Poly &poly) { evaluated.push_back(poly); });
    // These cannot overflow, and the signs that they settle shorten the tests on products.
    for (const Condition &test : tests_)
      if (isLinear(test))
        testNow(test, tested);
    boundProducts(evaluated, tests_, tested);
    for (const Condition &test : tests_)
      testNow(test, tested);
    flush();
    for (const Requirement &requirement : region_.requirements)
      addRequirement(requirement);
    append(guard_.lines, footprints.overlapTests(bail_, printer_));
    return std::move(guard_);
  }

private:
  void require(const Condition &condition) {
    for (const Condition &test : condition.conjuncts()) {
      if ((guard_.known & ranges_).implies(test) ||
          (test.kind == Condition::AtLeastZero && isNonNegative(test.poly, guard_.known)))
        continue;
      if ((guard_.known & ranges_ & test).isEmpty())
        throw Refusal(
            "the subscripts or bounds of this nest contradict what a rewrite must assume: " +
            ticked(test.str()));
      tests_.push_back(test);
      // Large constants would turn up as loop bounds.
      constexpr int64_t large = 1 << 24;
      if (Set(test).isConvex() && std::abs(test.poly.constantTerm()) < large)
        guard_.known = guard_.known & test;
    }
  }

  void assume(const Assumption &assumption) {
    const Condition domain = affinePart(assumption.scope.domain);
    const Set known = guard_.known & ranges_;
    const auto refusal = [&] {
      return Refusal("it cannot be shown that " + assumption.meaning, assumption.where);
    };
    for (const Condition &test : assumption.holds.conjuncts()) {
      if (isAffine(test)) {
        const Set holds = known - Set(domain && !test).keeping({});
        if (holds.isEmpty() || (holds & Set(domain)).isEmpty() != (known & domain).isEmpty())
          throw refusal();
        require(holds.given(known).condition());
        continue;
      }
      const auto extent = test.kind == Condition::AtLeastZero
                              ? extentOf({{test.poly, domain}}, guard_.known)
                              : std::nullopt;
      if (!extent)
        throw refusal();
      require(extent->valid && atLeast(extent->bounds.lower, 0));
    }
  }

  /// The lower bounds and fixed values of invariants that are safe to name first.
  void openWith(Set &tested) {
    for (const Invariant &invariant : region_.invariants) {
      if (!indices_.contains(invariant.name))
        continue;
      const Poly value = Poly::variable(invariant.name);
      std::optional<int64_t> least;
      bool isFixed = false;
      for (const Condition &test : tests_)
        if (const auto bound = lowerBoundIn(test, invariant.name); bound && bound->constant()) {
          least = std::max(least.value_or(INT64_MIN), bound->constantTerm());
          isFixed |= test.kind == Condition::Zero;
        }
      if (!least || *least < 1 || invariant.reached || invariant.type.bytes < 4)
        continue;
      const char *inequality = *least == 1 ? " > " : " >= ";
      guard_.head.push_back(invariant.text + (isFixed ? " == " : inequality) +
                            std::to_string(!isFixed && *least == 1 ? 0 : *least));
      tested = tested & (isFixed ? equal(value, *least) : atLeast(value, *least));
      printer_.indices.nonNegative.insert(invariant.name);
    }
    // Two plain ints can be compared there too.
    for (const Condition &test : tests_) {
      const Names names = test.variables();
      const auto isPlain = [&](const std::string &name) {
        const Invariant &invariant = *region_.findInvariant(name);
        return isNarrow(invariant) && !invariant.isLoaded;
      };
      if (names.size() != 2 || !std::ranges::all_of(names, isPlain) || tested.implies(test))
        continue;
      const Poly first = Poly::variable(*names.begin());
      const Poly second = Poly::variable(*names.rbegin());
      for (const Condition &plain : {below(first, second), below(second, first),
                                     atMost(first, second), atMost(second, first)})
        if (plain.str() == test.str()) {
          guard_.head.push_back(printer_.indices.print(test).text);
          tested = tested & test;
        }
    }
  }

  void loadInvariants(Set &tested) {
    for (const Invariant &invariant : region_.invariants) {
      if (invariant.reached) {
        const Set reached = Set(affinePart(invariant.reached->domain)).keeping({});
        if (!isAffine(invariant.reached->domain))
          throw Refusal(ticked(invariant.text) + " is read only under a condition; read it into a "
                                                 "variable before the loop");
        const Condition test = reached.given(tested).condition();
        Condition divisors;
        test.mapPolys([&](const Poly &poly) { return collectDivisors(poly, divisors), poly; });
        boundProducts({}, {test}, tested);
        for (const Condition &each : (divisors && test).conjuncts())
          testNow(each, tested);
        flush();
      }
      load(invariant, tested);
    }
  }

  void load(const Invariant &invariant, const Set &tested) {
    const bool isIndex = indices_.contains(invariant.name);
    const bool isPointer = !invariant.pointerTypeText.empty();
    const Type &type = invariant.type;
    const bool isInt = isNarrow(invariant);
    if (isInt && !isPointer)
      printer_.indices.narrow.insert(invariant.name);
    if (!invariant.isLoaded && (!isIndex || isInt))
      return;
    const std::string name = names_.declare(invariant.name);
    std::string declared = type.kind == Type::Bool && region_.dialect.isCxx ? "bool" : type.str();
    Text value{invariant.text};
    if (!isPointer && !isInt && type.isInteger())
      declared = names_.word("offset");
    if (!isPointer && (invariant.isRetypable || declared != type.str()))
      value = names_.convert(declared, value);
    guard_.lines.push_back(declaration(
        name, (isPointer ? invariant.pointerTypeText +
                               (invariant.pointerTypeText.ends_with('*') ? "const " : " const ")
                         : "const " + declared + " ") +
                  name + " = " + value.text));
    if (!isIndex || type.bytes < 4 || type == Type::integer())
      return;
    // Below this, no product of two can overflow.
    if (type.kind == Type::Unsigned || tested.implies(atLeast(Poly::variable(invariant.name), 0)))
      failures_.push_back(names_.convert(names_.word("address"), {name}).text + " > 0x7fffffff");
    else
      failures_.push_back(name + " < -0x7fffffff || " + name + " > 0x7fffffff");
  }

  void boundProducts(std::vector<Poly> polys, const std::vector<Condition> &tests,
                     const Set &tested) {
    for (const Condition &test : tests)
      test.mapPolys([&](const Poly &poly) { return polys.emplace_back(poly); });
    std::ranges::move(productsTooLarge(polys, tested, printer_), std::back_inserter(failures_));
  }

  void testNow(const Condition &test, Set &tested) {
    if (tested.implies(test))
      return;
    failures_.push_back(printer_.indices.print(!test).at(Text::Compare));
    if (Set(test).isConvex())
      tested = tested & test;
    for (const std::string &name : test.variables())
      if (tested.implies(atLeast(Poly::variable(name), 0)))
        printer_.indices.nonNegative.insert(name);
  }

  void flush() { append(guard_.lines, bailIfAny(std::exchange(failures_, {}), bail_)); }

  void addRequirement(const Requirement &requirement) {
    Lines test = bailIfAny({requirement.failsText}, bail_);
    if (requirement.loopText.empty()) {
      append(guard_.lines, std::move(test));
      return;
    }
    const size_t open = requirement.loopText.find('(') + 1;
    guard_.lines.push_back(
        {.kind = Line::For,
         .text = requirement.loopText.substr(open, requirement.loopText.rfind(')') - open),
         .body = std::move(test)});
  }

  const CheckedSchedule &schedule_;
  const Program &program_;
  const Region &region_;
  const std::string &bail_;
  ScalarPrinter &printer_;
  Vocabulary &names_;
  Guard guard_;
  /// The invariants that subscripts and bounds use, and the range that each is tested to be in.
  Names indices_;
  Set ranges_;
  /// In an order in which each is safe to evaluate.
  std::vector<Condition> tests_;
  std::vector<std::string> failures_;
};

} // namespace

Lines bailIfAny(const std::vector<std::string> &failures, const std::string &bail) {
  constexpr size_t longestLine = 84;
  std::string text;
  for (const std::string &failure : failures) {
    const size_t used = text.size() - (text.rfind('\n') + 1);
    if (!text.empty())
      text += used + failure.size() > longestLine ? "\n|| " : " || ";
    text += failure;
  }
  if (failures.size() == 1 && text.starts_with('(') &&
      text.find_first_of("()", 1) == text.size() - 1)
    text = text.substr(1, text.size() - 2);
  return text.empty() ? Lines{} : Lines{branch(text, {statement(bail)})};
}

Guard guardFor(const CheckedSchedule &schedule, SizeTest sizeTest, const std::string &bail,
               ScalarPrinter &printer) {
  return GuardBuilder(schedule, bail, printer).build(sizeTest);
}

} // namespace renest
