// The values that statements compute. Every conversion is explicit, and nothing has a side
// effect, except that a call may set errno.
#pragma once

#include "model/index.h"
#include "support/error.h"

namespace renest {

struct Type {
  /// Opaque values (`long double`, complex numbers) are copied and combined, but never vectorized.
  enum Kind : uint8_t { Bool, Signed, Unsigned, Float, Opaque };
  Kind kind = Signed;
  int bytes = 4;
  /// How to write an Opaque type.
  std::string opaqueName;

  static Type boolean() { return {Bool, 1, {}}; }
  static Type integer(int bytes = 4, bool isSigned = true) {
    return {isSigned ? Signed : Unsigned, bytes, {}};
  }
  static Type floating(int bytes) { return {Float, bytes, {}}; }
  bool isInteger() const { return kind == Signed || kind == Unsigned; }
  bool hasVectors() const { return isInteger() || kind == Float; }
  /// The C spelling. Bool is `int`, which every standard has.
  std::string str() const;
  bool operator==(const Type &) const = default;
};

/// One element of an array, or a scalar variable, which is an array with no subscripts.
struct Access {
  std::string array;
  /// One for each pair of brackets: `a[i * n + j]` has one, `a[i][j]` two.
  std::vector<Poly> subscripts;
  /// The member of a struct element, as in `.position.x`. Different fields never overlap.
  std::string field;
  Type type;
  Location where;

  // Filled in by the analysis.
  /// Affine coordinates that are equal exactly for the same element. Nothing if they are unknown.
  std::optional<std::vector<Poly>> cell;
  /// The original reads (for a target, writes) this element whatever the conditions around it say.
  bool isReachedAnyway = false;

  Names variables() const;
  Access substitute(const Substitution &values) const;
  std::string str() const;
};

struct Expr {
  enum Kind : uint8_t {
    Literal,   ///< `text`: a C primary expression of exactly this type
    Invariant, ///< `text` names one of the region's invariants
    Index,     ///< `index`, whose value fits the type
    Test,      ///< `test`; Bool
    Load,      ///< `access`
    Unary,     ///< `text` is `-`, `~` or `!`
    Binary,    ///< `text` is a C operator; `&&` and `||` short-circuit
    Select,    ///< operands[0] ? operands[1] : operands[2]; only one arm is evaluated
    Cast,      ///< to Bool, it means `!= 0`
    Call,      ///< `text` is a pure function, such as `__builtin_sqrtf`
  };
  /// The values that a Call may give errno, as a bit set.
  enum Errno : uint8_t { NoErrno = 0, Domain = 1, Range = 2 };

  Kind kind = Literal;
  /// Comparisons and `!`, `&&`, `||` are Bool, as are the operands of the last three and the
  /// first of Select. Operands of arithmetic and comparisons have had C's usual conversions.
  Type type;
  std::string text;
  std::vector<ExprPtr> operands;
  Poly index;
  Condition test;
  Access access;
  unsigned errnoValues = NoErrno;

  /// Canonical text: equal exactly for equal trees.
  std::string str() const;
};

ExprPtr makeLiteral(const std::string &text, const Type &type);
ExprPtr makeInvariant(const std::string &name, const Type &type);
ExprPtr makeIndex(const Poly &index, const Type &type);
ExprPtr makeTest(const Condition &test);
ExprPtr makeLoad(const Access &access);
ExprPtr makeUnary(const std::string &op, const ExprPtr &operand);
/// The type is Bool for a comparison or a logical operator, else `type` or the left operand's.
ExprPtr makeBinary(const std::string &op, const ExprPtr &left, const ExprPtr &right,
                   const std::optional<Type> &type = {});
ExprPtr makeSelect(const ExprPtr &test, const ExprPtr &then, const ExprPtr &otherwise);
/// Returns the operand itself if it has that type.
ExprPtr makeCast(const Type &type, const ExprPtr &operand);
ExprPtr makeCall(const std::string &function, const Type &type, std::vector<ExprPtr> arguments,
                 unsigned errnoValues);

/// Visits each node, parents first, the data-dependent parts of subscripts included.
void forEachNode(const ExprPtr &expr, const std::function<void(const ExprPtr &)> &visit);
/// Visits the expressions inside the Value atoms of a polynomial.
void forEachValue(const Poly &poly, const std::function<void(const ExprPtr &)> &visit);
/// Rebuilds the tree bottom-up, the data-dependent parts of subscripts included.
ExprPtr mapNodes(const ExprPtr &expr, const std::function<ExprPtr(const ExprPtr &)> &replace);
ExprPtr substitute(const ExprPtr &expr, const Substitution &values);
/// The variables of all the polynomials in the tree.
Names variablesOf(const ExprPtr &expr);

} // namespace renest
