// The objects outside a nest, as the model's arrays and invariants.
#pragma once

#include "frontend/builder/spelling.h"
#include "frontend/builder/types.h"

namespace renest::builder {

/// Where something is done, and how to tell the user.
struct Occasion {
  Context context;
  Location where;
};

class Memory {
public:
  Memory(Surroundings &around, Types &types, Draft &draft, Lessons &lessons)
      : around_(around), types_(types), draft_(draft), lessons_(lessons),
        speller_{around, types, draft, lessons} {}

  /// The number at the place as an invariant, or null if it must be loaded each time.
  ExprPtr invariantAt(const Place &place, const Context &context);
  Access accessTo(const Place &place, bool isWrite, const Occasion &occasion);
  /// The number of elements in an array or container.
  ExprPtr lengthOf(const Place &place, const Context &context);
  /// Whether the pointer is not null.
  ExprPtr truthOf(const Place &pointee, const Context &context);
  /// `a - b`, for pointers that come from two variables.
  ExprPtr distanceBetween(const Place &a, const Place &b, const Context &context);
  /// Notes that two pointers or vectors trade places, and returns their arrays.
  std::pair<std::string, std::string> swap(const Place &a, const Place &b, const Context &context);
  /// An invariant that is no object.
  ExprPtr constant(Invariant invariant);
  /// An index as a subscript. Assumes that it does not wrap.
  Poly subscript(const ExprPtr &index, const Occasion &occasion);

  const Speller &speller() const { return speller_; }

  /// Of the vectors that the nest makes, by their ids.
  std::map<int, ExprPtr> localLengths;

private:
  /// A place as an array: the steps to its base, then subscripts, then a field.
  struct Shape {
    size_t firstSubscript = 0;
    size_t endOfSubscripts = 0;
    Array::Layout layout = Array::Dense;
  };

  Shape shapeOf(const Place &place) const;
  std::string fieldOf(const Place &place, const Shape &shape) const;
  bool isWritten(const Place &place) const;
  std::string arrayOf(const Place &place, const Shape &shape, const Context &context);
  void addBase(Array &array, const Place &element, const Spelling &base, const Context &context);
  Array::Origin originOf(const Place &place, const Shape &shape) const;
  ExprPtr rowLength(const Place &rows, const Context &context);
  Spelling spellFixed(const Place &place, Aspect wanted) const;
  /// Null if the objects on the way may not exist.
  ExprPtr tryAdd(Invariant invariant, const Spelling &from, const Context &context,
                 const std::string &name = "");
  ExprPtr add(const Invariant &invariant, const Spelling &from, const Context &context,
              const std::string &name = "");

  Surroundings &around_;
  Types &types_;
  Draft &draft_;
  Lessons &lessons_;
  Speller speller_;
  /// Names by Place::key() and by text.
  std::map<std::string, std::string> arrays_;
  std::map<std::string, std::string> invariants_;
  /// For each array, its text before any invariant stands in for it.
  std::map<std::string, std::string> baseTexts_;
};

} // namespace renest::builder
