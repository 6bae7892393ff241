// Recipes: `tile(i:32, j:32) vectorize(j)`.
#pragma once

#include "model/index.h"

namespace renest {

/// `name` or `name:value`. A string in quotes is a name too.
struct Argument {
  std::string name;
  std::string value;
  bool isQuoted = false;
};

struct Step {
  std::string rule;
  std::vector<Argument> arguments;

  std::string str() const;
};

using Steps = std::vector<Step>;

/// Lists of steps, separated by `else`. Each but the last starts with `specialize` or `winograd`.
struct Recipe {
  std::vector<Steps> versions;

  std::string str() const;
};

/// Throws UserError.
Recipe parseRecipe(const std::string &text);

/// Parses integers, names, `+`, `-`, `*` and parentheses. `2v` is two vectors' worth of iterations.
/// Throws UserError.
Poly parsePoly(const std::string &text);
/// The text that parses to it.
std::string recipeText(const Poly &poly);

/// Cuts at the commas outside parentheses and quotes, and trims the parts.
std::vector<std::string> splitList(const std::string &text);

/// "; did you mean `x`?", with the nearest name.
std::string didYouMean(const std::string &name, const Names &known);

} // namespace renest
