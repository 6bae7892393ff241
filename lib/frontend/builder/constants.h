// Constants. Those that another build could change stay the user's text; the rest are folded.
#pragma once

#include "frontend/builder/memory.h"

namespace clang {
class APValue;
class Expr;
} // namespace clang

namespace renest::builder {

class Constants {
public:
  Constants(Surroundings &around, Types &types, Memory &memory)
      : around_(around), types_(types), memory_(memory) {}

  /// The value of a literal, enumerator, `sizeof`, template parameter or invariant macro.
  /// Null for any other expression.
  ExprPtr valueOf(const clang::Expr &expr);
  /// Null unless the variable is a number that is known when compiling.
  ExprPtr valueOf(const clang::VarDecl &variable);
  ExprPtr zero(clang::QualType type) const;

private:
  ExprPtr literal(const clang::APValue &value, clang::QualType type) const;
  ExprPtr folded(const clang::Expr &expr);
  ExprPtr kept(const std::string &name, std::string text, clang::QualType type,
               const clang::APValue &value, bool isRetypable);
  ExprPtr keptExpression(const std::string &name, const std::string &text, const clang::Expr &expr,
                         bool isRetypable);
  ExprPtr named(const clang::ValueDecl &declaration, const clang::APValue &value);
  ExprPtr macro(const clang::Expr &expr);
  /// Whether its text, copied above the nest, has the value that it has in every iteration.
  bool isCopyable(const clang::Stmt &part, bool isEvaluated) const;
  /// Whether a macro or a template's argument has a say in it.
  bool mayChange(const clang::Stmt *part);
  bool mayChange(const clang::ValueDecl &constant);
  void refuseIfPositional(const clang::Stmt &part) const;

  Surroundings &around_;
  Types &types_;
  Memory &memory_;
};

} // namespace renest::builder
