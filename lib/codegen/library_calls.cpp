#include "codegen/library_calls.h"

#include "structure/blas_call.h"
#include "structure/factors.h"
#include "support/text.h"

#include <algorithm>
#include <array>

namespace renest {
namespace {

/// The values of CBLAS's enumerators, which its standard fixes.
const std::map<std::string, int> enumerators = {
    {"row_major", 101}, {"as_stored", 111}, {"transposed", 112}, {"upper", 121}, {"lower", 122}};

/// Takes the routine's address from the global offset table. C++ cannot declare a C function in a
/// function: g++ drops an `asm` label in a template, and an unnamed namespace would own the name.
Lines addressLines(const std::string &name, const std::string &symbol) {
  const std::string output = R"(" : "=r"()" + name + "))";
  return {directive("#ifdef __x86_64__"),
          statement("__asm__(\"{movq " + symbol + "@GOTPCREL(%%rip), %0\"\n\"|mov %0, [rip + " +
                    symbol + "@GOTPCREL]}" + output),
          directive("#else"),
          statement("__asm__(\"adrp %0, :got:" + symbol + "\\n\\tldr %0, [%0, :got_lo12:" + symbol +
                    "]" + output),
          directive("#endif")};
}

class CallWriter {
public:
  CallWriter(const Region &region, const Set &known, SizeTest sizeTest, ScalarPrinter &printer)
      : region_(region), sizeTest_(sizeTest), printer_(printer), names_(printer.names),
        known_(known) {}

  LibraryCalls run(Node tree, const std::string &bail) {
    replaceIn(tree, {});
    if (routines_.empty())
      return {std::move(tree), {}, known_};
    Lines lines;
    for (const auto &[value, name] : pitches_)
      lines.push_back(declaration(
          name, joined(std::array{"const " + names_.word("offset"), name, "= " + value}, " ")));
    append(lines, bailIfAny(failures_, bail));
    for (const auto &[word, value] : enumerators)
      if (names_.hasWord(word))
        lines.push_back(declaration(names_.word(word), "const int " + names_.word(word) + " = " +
                                                           std::to_string(value)));
    mergeDeclarations(lines, "const int ");
    append(lines, declarations());
    std::vector<std::string> conditions = {"defined __ELF__"};
    if (region_.dialect.isCxx)
      conditions.emplace_back("defined __x86_64__ || defined __aarch64__");
    return {std::move(tree), std::move(lines), known_, conditions};
  }

private:
  struct Argument {
    std::string type;
    ExprPtr value;
  };
  using Arguments = std::vector<Argument>;

  /// Under names of the block's own, so that it does not matter what `<cblas.h>` declares.
  Lines declarations() {
    Lines lines;
    for (const auto &[routine, signature] : routines_) {
      const std::string name = names_.word("blas_" + routine);
      const auto &[result, parameters] = signature;
      const auto text = [](const auto &...parts) { return (std::string() + ... + parts); };
      if (region_.dialect.isCxx) {
        lines.push_back(statement(wrapped(text(result, " (*", name, ")(", parameters, ")"))));
        append(lines, addressLines(name, "cblas_" + routine));
      } else {
        lines.push_back(
            declaration(name, wrapped(text("extern ", result, " ", name, "(", parameters,
                                           ") __asm__(\"cblas_", routine, "\")"))));
      }
    }
    if (region_.dialect.isCxx)
      return lines;
    lines.insert(lines.begin(),
                 {directive("#pragma GCC diagnostic push"),
                  directive("#pragma GCC diagnostic ignored \"-Wnested-externs\""),
                  directive("#pragma GCC diagnostic ignored \"-Wredundant-decls\"")});
    lines.push_back(directive("#pragma GCC diagnostic pop"));
    return lines;
  }

  void replaceIn(Node &node, Names outer) {
    outer.insert(node.name);
    for (size_t at = 0; at < node.body.size(); ++at) {
      Node &child = node.body[at];
      if (child.callsLibrary)
        child = callFor(child, at > 0 ? &node.body[at - 1] : nullptr, outer);
      else
        replaceIn(child, outer);
    }
    std::erase_if(node.body, [](const Node &each) { return !each.isLeaf() && each.body.empty(); });
  }

  Node callFor(const Node &nest, Node *previous, const Names &outer) {
    const std::vector<Placed> pieces = piecesIn(nest);
    Names loops = loopNamesIn(nest);
    loops.insert(nest.name);
    bool isPlain = pieces.size() == 1 && nest.kind == Node::Plain && nest.share == Node::Serial &&
                   nest.buffers.empty();
    forEachLoop(nest, [&](const Node &loop) {
      isPlain &= loop.kind == Node::Plain && loop.share == Node::Serial && loop.buffers.empty();
    });
    Piece piece = *pieces[0].piece;
    Statement &sum = piece.statement;
    const auto call = isPlain ? blasCallFor(sum, loops, region_) : std::nullopt;
    if (!call)
      throw UserError("the loops that `blas` replaces must stay as that step leaves them");
    type_ = sum.target.type;
    requireFit(*call);
    const bool hasBeta = call->routine != BlasCall::Dot && call->routine != BlasCall::Ger;
    const bool overwrites = hasBeta && previous != nullptr && takeZeroFill(*previous, sum, outer);
    sum.value = valueOf(*call, overwrites);
    sum.target = call->c.first;
    sum.scope.domain = Set(sum.scope.domain).without(loops).condition();
    return leafOf(std::move(piece));
  }

  /// Removes the loops that set just the sum's elements to zero, if they are all that use those.
  bool takeZeroFill(Node &nest, const Statement &sum, const Names &outer) const {
    std::vector<Placed> users = piecesIn(nest);
    std::erase_if(users, [&](const Placed &placed) {
      return std::ranges::none_of(usesOf(placed.piece->statement), [&](const Use &use) {
        return use.access.array == sum.target.array;
      });
    });
    if (nest.isLeaf() || users.size() != 1)
      return false;
    const Statement &fill = users[0].piece->statement;
    if (fill.predicate || !isZero(fill.value) || fill.target.array != sum.target.array ||
        !fill.target.cell || !sum.target.cell)
      return false;
    // Where the sum has no terms, the guard has left for the original.
    const Set summed = footprintOf(*sum.target.cell, sum.scope.domain, outer);
    const Set filled = footprintOf(*fill.target.cell, fill.scope.domain, outer);
    if (!summed.implies(filled) || !(filled & known_).implies(summed))
      return false;
    nest = filtered(nest, [&](const Piece &piece) { return &piece != users[0].piece; });
    return true;
  }

  void failIf(const std::string &failure) {
    if (std::ranges::count(failures_, failure) == 0)
      failures_.push_back(failure);
  }

  void require(const Condition &condition) {
    if (known_.implies(condition))
      return;
    failIf(printer_.indices.print(!condition).at(Text::Compare));
    known_ = known_ & condition;
  }

  /// The guard has tested each invariant alone.
  void requireInt(const Poly &poly) {
    if (!poly.asVariable() && !atMost(poly, INT32_MAX).isTrue() &&
        !((poly - poly.constantTerm()).asVariable() && poly.constantTerm() < 0))
      failIf(printer_.indices.print(below(INT32_MAX, poly)).text);
  }

  static bool isInElements(const BlasOperand &operand) {
    return operand.pitch.dimension + 1 == operand.first.subscripts.size();
  }

  /// For a pitch that spans the rows of a declared dimension, whose length only C knows.
  Text elementsIn(const BlasOperand &operand) {
    Access part = operand.first;
    std::ranges::fill(part.subscripts, 0);
    const std::string element = printer_.print(part);
    part.subscripts.resize(operand.pitch.dimension + 1);
    Text pitch =
        names_.convert(names_.word("offset"),
                       {"sizeof " + printer_.print(part) + " / sizeof " + element, Text::Product});
    if (operand.pitch.rows != 1)
      pitch = binaryText("*", printer_.indices.print(operand.pitch.rows), pitch);
    std::string &name = pitches_[pitch.text];
    if (name.empty())
      name = names_.fresh(identifierOf(part.array) + "_pitch");
    return {name};
  }

  /// BLAS takes ints, stops the program at a pitch that is too short, and skips its operands if
  /// alpha is zero, where the source would pass on their NaNs.
  void requireFit(const BlasCall &call) {
    for (const Poly &size : {call.m, call.n, call.k}) {
      require(atLeast(size, 1));
      requireInt(size);
    }
    for (const BlasOperand *operand : {&call.a, &call.b, &call.c}) {
      if (operand->pitch.rows == 0)
        continue;
      require(atLeast(operand->pitch.rows, isInElements(*operand) ? operand->rowLength : 1));
      requireInt(operand->pitch.rows);
      if (isInElements(*operand))
        continue;
      const Text pitch = elementsIn(*operand);
      failIf(binaryText("<", pitch, printer_.indices.print(operand->rowLength)).text);
      failIf(binaryText(">", pitch, {"0x7fffffff"}).text);
    }
    if (call.alpha && call.routine != BlasCall::Dot &&
        (withoutCasts(call.alpha)->kind != Expr::Literal || isZero(call.alpha))) {
      const Text alpha = printer_.print(call.alpha);
      failIf("!(" + alpha.at(Text::Sum) + " < 0 || " + alpha.at(Text::Sum) + " > 0)");
    }
    if (sizeTest_ != SizeTest::Pays)
      return;
    // A product of two sizes cannot overflow, but one of three could.
    const Poly rows = call.m * call.n;
    const Poly least = call.leastProducts();
    const Condition isSmall = rows == 1 || call.k == 1
                                  ? below(rows * call.k, least)
                                  : atMost(rows, Poly::quotient(least - 1, call.k));
    if (!isSmall.isFalse())
      failIf(printer_.indices.print(isSmall).at(Text::Compare));
  }

  static Argument integer(const std::string &text) {
    return {"int", makeLiteral(text, Type::integer())};
  }
  static Argument size(const Poly &poly) { return {"int", makeIndex(poly, Type::integer())}; }
  Argument enumerator(const std::string &word) { return integer(names_.word(word)); }
  Argument layoutOf(const BlasOperand &matrix) {
    return enumerator(matrix.isTransposed ? "transposed" : "as_stored");
  }
  Argument factor(const ExprPtr &value, const char *otherwise = "1") const {
    return {type_.str(), value ? value : makeLiteral(otherwise, Type::integer())};
  }
  Argument start(const BlasOperand &operand, bool isWritten = false) const {
    return {(isWritten ? "" : "const ") + type_.str() + " *",
            makeUnary("&", makeLoad(operand.first))};
  }
  Argument pitch(const BlasOperand &operand) {
    return isInElements(operand) ? size(operand.pitch.rows)
                                 : integer(names_.convert("int", elementsIn(operand)).text);
  }

  Arguments argumentsOf(const BlasCall &call, bool overwrites) {
    const auto &[routine, m, n, k, scale, a, b, c, isLower] = call;
    if (routine == BlasCall::Dot)
      return {size(k), start(a), pitch(a), start(b), pitch(b)};
    const Argument alpha = factor(scale);
    const Argument beta = factor(nullptr, overwrites ? "0" : "1");
    Arguments all = {enumerator("row_major")};
    if (routine == BlasCall::Gemv)
      all.insert(all.end(),
                 {layoutOf(a), size(a.isTransposed ? k : m), size(a.isTransposed ? m : k)});
    else if (routine == BlasCall::Ger)
      all.insert(all.end(), {size(m), size(n)});
    else if (routine == BlasCall::Gemm)
      all.insert(all.end(), {layoutOf(a), layoutOf(b), size(m), size(n), size(k)});
    else
      all.insert(all.end(),
                 {enumerator(isLower ? "lower" : "upper"), layoutOf(a), size(n), size(k)});
    all.insert(all.end(), {alpha, start(a), pitch(a)});
    if (routine != BlasCall::Syrk)
      all.insert(all.end(), {start(b), pitch(b)});
    if (routine != BlasCall::Ger)
      all.push_back(beta);
    all.insert(all.end(), {start(c, true), pitch(c)});
    return all;
  }

  ExprPtr valueOf(const BlasCall &call, bool overwrites) {
    static constexpr std::array suffixes = {"dot", "gemv", "ger", "gemm", "syrk"};
    const std::string routine =
        (type_.bytes == 4 ? "s" : "d") + std::string(suffixes.at(call.routine));
    const Type result = call.routine == BlasCall::Dot ? type_ : noValue;
    std::vector<std::string> types;
    std::vector<ExprPtr> values;
    for (const Argument &argument : argumentsOf(call, overwrites)) {
      types.push_back(argument.type);
      values.push_back(argument.value);
    }
    routines_[routine] = {result.str(), joined(types, ", ")};
    ExprPtr value = makeCall(names_.word("blas_" + routine), result, values, Expr::NoErrno);
    if (call.routine != BlasCall::Dot)
      return value;
    return makeBinary("+", makeLoad(call.c.first), times(call.alpha, value));
  }

  const Region &region_;
  SizeTest sizeTest_;
  ScalarPrinter &printer_;
  Vocabulary &names_;
  Set known_;
  /// Of the elements of the call being written.
  Type type_;
  /// The result and the parameters of each.
  std::map<std::string, std::pair<std::string, std::string>> routines_;
  /// The local that holds each pitch, by its value.
  std::map<std::string, std::string> pitches_;
  std::vector<std::string> failures_;
};

} // namespace

bool callsLibrary(const Node &tree) {
  return tree.callsLibrary || std::ranges::any_of(tree.body, callsLibrary);
}

LibraryCalls withLibraryCalls(const CheckedSchedule &schedule, const Set &known, SizeTest sizeTest,
                              const std::string &bail, ScalarPrinter &printer) {
  return CallWriter(schedule.program().region, known, sizeTest, printer).run(schedule.tree(), bail);
}

} // namespace renest
