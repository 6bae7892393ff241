// Where a variable's value can no longer be read.
#pragma once

#include "frontend/builder/usage.h"

namespace renest::builder {

/// The statements in the variable's scope after which no way reads the variable before it sets it,
/// in order of address. Those inside an expression are never among them.
Statements statementsThatLeaveDead(const clang::VarDecl &variable, const clang::Stmt *scope);

} // namespace renest::builder
