// The front end's whole interface. It shows none of Clang's types.
#pragma once

#include "model/region.h"

namespace renest {

/// Where a nest stands. Offsets are bytes of the text that was parsed.
struct Site {
  Location where;
  /// From the first pragma that binds the loop, else from `for`, to just past the last token.
  size_t begin = 0;
  size_t end = 0;
  /// The function's plain name, and its name with scopes.
  std::string function;
  std::string qualifiedFunction;
  /// The nest is the unbraced body of another statement, so the block brings braces.
  bool isUnbracedBody = false;
  /// Several consecutive statements, which the block's `else` must put in braces.
  bool isSequence = false;
  /// Preprocessor conditions that chose the code, macros and functions that were modelled.
  std::vector<std::string> buildConditions;
  /// For the source hash: the unexpanded text of the nest, then of the declarations that it names
  /// and of the project's macros and functions that it uses. Set even if the nest is refused.
  std::vector<std::string> sourceTexts;
};

struct Reading;

struct Nest {
  Site site;
  /// One for each template instantiation, or inclusion of the file, that could be modelled.
  /// Their static tests exclude one another.
  std::vector<Region> versions;
  /// Why there is no version.
  std::optional<Refusal> refusal;
  /// What `mergeNests` works from. Empty for a template that was never instantiated, whose
  /// `sourceTexts` then lack what its arguments would bring.
  std::vector<std::shared_ptr<const Reading>> readings;
};

/// One nest that is right for all these views of the same text, each from a translation unit.
/// Keeps at most three versions, and none that static tests cannot tell from another view.
Nest mergeNests(const std::vector<Nest> &views);

/// What the front end offers next: what follows the nest, or the nests that it is made of.
enum class Next : uint8_t { SkipInner, OfferInner };

struct ParseRequest {
  std::string file;
  /// A whole compiler command, as a compilation database has it, for gcc or clang.
  std::vector<std::string> command;
  std::string directory;
  /// Texts to parse instead of what is on disk, by absolute path.
  std::map<std::string, std::string> overlays;
  /// Whether to look for nests in this file, given its real path. System headers never count.
  std::function<bool(const std::string &)> wantsFile;
  bool colour = false;
  /// Compile renest's own blocks too, instead of defining RENEST_OFF.
  bool withBlocks = false;
  /// Also offer the runs that are refused, and the pairs that share no data.
  bool offersEveryPair = false;
};

struct ParseResult {
  bool compiled = false;
  /// Clang's own errors, rendered.
  std::string diagnostics;
  /// Every file that was read.
  std::vector<std::string> dependencies;
};

/// Parses a translation unit and, if it compiles, offers its nests in source order: a run of
/// consecutive nests before its parts, and an outer loop before those inside it. `Location::file`
/// is a real path. A nest may outlive the call. An exception from `offer` is rethrown. Safe to call
/// from several threads.
ParseResult findNests(const ParseRequest &request, const std::function<Next(const Nest &)> &offer);

/// Only parses, without looking for nests.
ParseResult checkSyntax(const ParseRequest &request);

} // namespace renest
