// Builds and inspects scalar expressions, folding what is plain to see.
#pragma once

#include "model/expr.h"

namespace renest::builder {

using Wide = __int128_t;

/// The type in which pointers are offset.
inline Type offsetType() { return Type::integer(8); }

/// The value is first wrapped into the type's range.
ExprPtr integerLiteral(Wide value, const Type &type);
ExprPtr floatLiteral(double value, const Type &type);
ExprPtr truthLiteral(bool value);
/// The value of an integer or Bool literal.
std::optional<Wide> literalValue(const ExprPtr &expr);
inline bool isZero(const ExprPtr &expr) { return literalValue(expr) == Wide(0); }
Wide wrapped(Wide value, const Type &type);

/// C's conversion.
ExprPtr convert(const Type &type, const ExprPtr &expr);
ExprPtr negation(const ExprPtr &test);
bool areOpposite(const ExprPtr &a, const ExprPtr &b);
ExprPtr both(const ExprPtr &a, const ExprPtr &b);
ExprPtr either(const ExprPtr &a, const ExprPtr &b);
ExprPtr choice(const ExprPtr &test, const ExprPtr &then, const ExprPtr &otherwise);
/// Tests that all hold exactly when this one does, in the order in which C evaluates them.
std::vector<ExprPtr> conjunctsOf(const ExprPtr &test);

bool readsMemory(const ExprPtr &expr);
bool setsErrno(const ExprPtr &expr);
int nodeCount(const ExprPtr &expr);

} // namespace renest::builder
