// One file's nests, joined with what the user said about them: directives, configuration, filters.
#pragma once

#include "driver/target.h"

namespace renest {

/// Steps that the user asked for.
struct GivenRecipe {
  std::string steps;
  /// For an error: where they come from.
  Note origin;
};

class Outline {
public:
  Outline(const Target &target, const Options &options);

  /// Throws UserError for a directive that is empty or stands above no loop.
  void checkDirectives() const;

  /// From `for`, past any pragma, to the end.
  ByteRange spanOf(const Nest &nest) const;
  /// The `for` that follows, past comments and pragmas. Failing that, whatever statement does.
  size_t loopAfter(size_t offset) const;
  /// The single nest whose first `for` is here. Null if there is none.
  const Nest *nestAt(size_t loop) const;
  /// The runs of consecutive nests that start with it, longest first.
  std::vector<const Nest *> runsAt(size_t loop) const;

  bool isOff(size_t loop) const;
  const LoopDirective *directiveAbove(size_t loop) const;
  /// One that stands above a loop in this span other than its first.
  const LoopDirective *directiveInside(ByteRange span) const;
  std::optional<GivenRecipe> recipeFor(const Nest &nest) const;
  /// A block may leave out stores to the arrays that are dead when it is made, so its hash covers
  /// them. One that was made with none holds whatever has died since.
  std::string sourceHash(const Nest &nest, bool coversDeadArrays = true) const;

  bool selects(const Nest &nest) const;
  /// Whether the filters take in a block and its loop. `nest` is null if that was not parsed.
  bool selectsBlock(ByteRange extent, const Nest *nest) const;

private:
  std::optional<std::string> configuredRecipe(const Site &site) const;
  bool passesFilters(ByteRange extent, const Nest *nest) const;
  ByteRange spanOf(LineRange lines) const;

  const Target &target;
  const Options &options;
  const SourceFile &source;
  std::map<size_t, const Nest *> nests;
  std::map<size_t, std::vector<const Nest *>> runs;
  /// A nest may start with a macro that only the parse shows to be a pragma.
  std::map<size_t, size_t> loopsByStart;
  /// By where their loops start.
  std::multimap<size_t, const LoopDirective *> directives;
  std::vector<ByteRange> turnedOff;
  /// The lines of `--lines`, widened to the end of the nests that start in them.
  ByteRange reach;
};

/// The user's arrays that the nest writes and nothing reads afterwards.
Names deadArraysOf(const Nest &nest);

/// Whether `name` is the function's own, with or without some of its scopes.
bool namesFunction(const std::string &name, const Site &site);

/// Throws UserError if a `--function` or `--lines` matches no nest, or `--recipe` finds none.
void requireSelection(const Targets &targets, const Options &options);

} // namespace renest
