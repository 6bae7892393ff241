// How code above the nest names an object, and what evaluating that name reads.
#pragma once

#include "frontend/builder/draft.h"
#include "frontend/builder/getters.h"
#include "frontend/builder/value.h"

namespace clang {
class DeclaratorDecl;
} // namespace clang

namespace renest::builder {

class Types;

struct Spelling {
  /// A postfix expression.
  std::string text;
  /// An identifier to call it by.
  std::string name;
  /// Whether `text` is the object itself, or a getter's answer to what was wanted.
  Aspect gives = Aspect::Whole;
  /// The pointers and indices that are read on the way.
  std::vector<Cell> cells;
  /// Where the object itself lies, unless nothing can overwrite it.
  std::optional<Cell> home;
  /// The objects on the way that may not exist, as for DraftInvariant.
  std::vector<std::string> needs;
  /// Finding its address takes no load and no call.
  bool isPlain = true;
  bool hasGetter = false;
  std::vector<const clang::DeclaratorDecl *> declarations;

  /// Those of `cells`, and `home`.
  std::vector<Cell> allCells() const;
};

struct Speller {
  Surroundings &around;
  const Types &types;
  Draft &draft;
  const Lessons &lessons;

  /// Whether every index on the way can be written above the nest.
  bool isFixed(const Place &place) const;
  /// The place must be fixed. Throws Refusal if it is out of reach.
  Spelling spell(const Place &place, Aspect wanted = Aspect::Whole) const;
  /// For a message. Any place will do.
  std::string quote(const Place &place) const;
};

/// The lesson that the nest writes into a variable, or into what it points to.
std::string writtenInside(const Place &place);

} // namespace renest::builder
