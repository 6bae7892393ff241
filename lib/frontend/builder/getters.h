// Ways to reach a private member from outside its class.
#pragma once

#include "frontend/builder/surroundings.h"

namespace clang {
class FieldDecl;
} // namespace clang

namespace renest::builder {

/// What is wanted of a member.
enum class Aspect : uint8_t { Whole, Data, Size };

struct Getter {
  /// What follows the dot: `rows()`, `operator()(0, 0)`.
  std::string call;
  /// Data: the call gives a pointer to the first element, or with `isProbe`, that element.
  Aspect gives = Aspect::Whole;
  bool isProbe = false;
};

/// A public function that does nothing but return the member, or else the wanted aspect of it.
std::optional<Getter> findGetter(Surroundings &around, const clang::CXXRecordDecl &object,
                                 bool isConst, const clang::FieldDecl &field, Aspect wanted);

} // namespace renest::builder
