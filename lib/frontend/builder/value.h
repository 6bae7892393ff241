// The symbolic values that expressions have while a nest is executed.
#pragma once

#include "frontend/builder/scalars.h"

#include "clang/AST/TypeBase.h"

namespace clang {
class FieldDecl;
class ValueDecl;
class VarDecl;
} // namespace clang

namespace renest::builder {

/// One move from an object to another.
struct Step {
  enum Kind : uint8_t {
    Member,
    Inner,       ///< to an element of a C array or `std::array`
    Through,     ///< to what a pointer points to, or a neighbour of that
    Item,        ///< to an element of a vector or span
    Reinterpret, ///< from a pointer to the same pointer with another type
    Unwrap,      ///< from a smart pointer to the pointer that it holds
  };
  Kind kind = Member;
  /// Of what it leads to.
  clang::QualType type;
  /// Of offsetType(). Set for Inner, Through and Item.
  ExprPtr index;
  const clang::FieldDecl *field = nullptr;
  /// The index came by way of a pointer, which people run across the rows of an array.
  bool mayLeaveRow = false;
};

/// An object, as the way to it. Pointers on the way are not read until an element is: the nest
/// never stores a pointer to memory, and the guard shows that nothing else overwrites one.
struct Place {
  /// A variable from outside the nest. If there is neither this nor `local`, it is `*this`.
  const clang::VarDecl *variable = nullptr;
  /// The id of an object that the nest makes.
  int local = 0;
  clang::QualType rootType;
  std::vector<Step> steps;
  /// If set, the place is the first of two `choices` when this holds, and else the second.
  ExprPtr test;
  std::vector<Place> choices;

  clang::QualType type() const;
  /// The index of the last step, or null.
  ExprPtr offset() const { return steps.empty() ? nullptr : steps.back().index; }
  Place then(const Step &step) const;
  /// Its first element, or what it points to.
  Place first(Step::Kind kind) const;
  Place withOffset(const ExprPtr &offset) const;
  /// The place after only so many steps.
  Place prefix(size_t count) const;
  /// Equal for places that differ at most in their last index.
  std::string baseKey() const;
  std::string key() const;
};

/// What the names in a function or lambda stand for.
struct Bindings {
  std::map<const clang::ValueDecl *, Place> variables;
  std::optional<Place> self;
};

struct Value {
  enum Kind : uint8_t {
    Unset, ///< void, or not initialized
    Scalar,
    Pointer, ///< also the value of an lvalue expression
    Null,
    Lost, ///< a pointer whose target is not known
    Aggregate,
    Closure,
  };
  Kind kind = Unset;
  ExprPtr scalar;
  Place place;
  std::vector<Value> parts;
  std::shared_ptr<const Bindings> captures;

  static Value of(const ExprPtr &scalar) { return {.kind = Scalar, .scalar = scalar}; }
  static Value at(const Place &place) { return {.kind = Pointer, .place = place}; }
};

/// `test ? then : otherwise`
Value merge(const ExprPtr &test, const Value &then, const Value &otherwise);
/// The place as a pointer that may be run past the end of its row.
Place acrossRows(Place place);
/// The pointer `place + distance`, or with "-" for `op`, `place - distance`. Throws Refusal.
Place moved(const Place &place, const std::string &op, const ExprPtr &distance);

} // namespace renest::builder
