// The arrays that a function allocates for itself, and that nothing reads after a nest.
#pragma once

#include "frontend/loops.h"
#include "model/region.h"

namespace clang {
class VarDecl;
} // namespace clang

namespace renest::sites {

class ScratchArrays {
public:
  explicit ScratchArrays(Unit &unit) : unit(unit) {}

  /// Clears `isLiveAfter` for such arrays, and sets it for those that another build may read.
  void markDead(const Occurrence &occurrence, const Span &nest, Region &region);

  /// Whether any build may name the variable between that offset and the end of its scope.
  bool isNamedAfter(const Occurrence &occurrence, const clang::VarDecl &variable, unsigned offset);

  /// Offsets of what a function does with one array.
  struct Uses {
    unsigned firstRead = UINT_MAX;
    /// Of the uses that may do anything, such as keep a pointer.
    unsigned firstEscape = UINT_MAX;
    unsigned last = 0;

    bool mayReadAfter(const Span &nest) const {
      return last >= nest.end || firstEscape < nest.begin;
    }
  };
  struct Facts {
    /// Empty if some of the function is in another file.
    std::map<const clang::VarDecl *, Uses> arrays;
    /// Where each name stands, or a macro that may expand to it.
    llvm::StringMap<std::vector<unsigned>> mentions;
    /// Those of them that this build does not show: under `#if`, or in a macro.
    llvm::StringMap<Uses> hidden;
    /// The first label or `setjmp`, to which the function may return, or the first loop or `static`
    /// that only another build has.
    unsigned firstLanding = UINT_MAX;
    bool isWhole = false;
  };

private:
  const Facts &factsOf(const clang::FunctionDecl &function);

  Unit &unit;
  std::map<const clang::FunctionDecl *, Facts> known;
};

} // namespace renest::sites
