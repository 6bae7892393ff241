#include "frontend/placement.h"

#include "clang/AST/StmtCXX.h"
#include "clang/Lex/Preprocessor.h"

namespace renest::sites {
namespace {

using clang::Stmt;
using llvm::StringRef;

constexpr StringRef blanks = " \t\f\v";

/// Clang's range for a statement leaves out the `;` after an expression or a jump.
bool lacksSemicolon(const Stmt &statement) {
  if (const auto *branch = llvm::dyn_cast<clang::IfStmt>(&statement))
    return lacksSemicolon(branch->getElse() ? *branch->getElse() : *branch->getThen());
  if (llvm::isa<clang::ForStmt, clang::CXXForRangeStmt, clang::WhileStmt, clang::SwitchStmt,
                clang::SwitchCase, clang::LabelStmt, clang::AttributedStmt>(statement)) {
    const Stmt *last = nullptr;
    for (const Stmt *child : statement.children())
      last = child;
    return last && lacksSemicolon(*last);
  }
  return !llvm::isa<clang::CompoundStmt, clang::NullStmt, clang::DeclStmt, clang::CXXTryStmt>(
      statement);
}

unsigned endOf(Unit &unit, const Span &code, const Stmt &last) {
  const SourceText &text = unit.textOf(code.file);
  if (lacksSemicolon(last))
    for (const Word &word : llvm::ArrayRef(text.words).drop_front(text.indexAt(code.end)))
      if (word.directive < 0 && !unit.isSkipped({code.file, word.begin, word.end}))
        return word.text == ";" ? word.end : code.end;
  return code.end;
}

/// The first pragma, or the `#if` around it.
unsigned beginOf(const SourceText &text, const std::vector<Pragma> &pragmas, unsigned loop) {
  const unsigned begin = pragmas.empty() ? loop : pragmas[0].span.begin;
  for (const Conditional &conditional : text.conditionals)
    if (conditional.contains(begin) && !conditional.contains(loop))
      return conditional.begin();
  return begin;
}

bool isUnbracedBody(const Occurrence &occurrence) {
  for (const Stmt *parent : llvm::reverse(occurrence.ancestors))
    if (!llvm::isa<clang::AttributedStmt, clang::LabelStmt, clang::SwitchCase>(parent))
      return !llvm::isa<clang::CompoundStmt>(parent);
  return false;
}

bool startsLine(StringRef bytes, unsigned offset) {
  StringRef before = bytes.take_front(offset).rtrim(blanks);
  if (before.empty())
    return true;
  return (before.consume_back("\r\n") || before.consume_back("\n") || before.consume_back("\r")) &&
         !before.rtrim(blanks).ends_with("\\");
}

/// Comments may follow, if they end with the line.
bool endsLine(StringRef bytes, unsigned offset) {
  StringRef rest = bytes.slice(offset, bytes.find_first_of("\r\n", offset)).trim(blanks);
  while (rest.consume_front("/*")) {
    if (!rest.contains("*/"))
      return false;
    rest = rest.split("*/").second.ltrim(blanks);
  }
  return rest.empty() || (rest.starts_with("//") && !rest.ends_with("\\"));
}

/// A conditional that has `inside` in a branch that `other` is not in.
const Conditional *conditionalBetween(const SourceText &text, unsigned inside, unsigned other) {
  for (const Conditional &conditional : text.conditionals)
    if (conditional.contains(inside) &&
        (!conditional.contains(other) ||
         conditional.branchAt(inside) != conditional.branchAt(other)))
      return &conditional;
  return nullptr;
}

void requirePlainDirectives(Unit &unit, const Span &nest) {
  for (const Directive &line : unit.textOf(nest.file).directivesIn(nest.begin, nest.end)) {
    const bool changesMacro =
        mentions(line.words, "push_macro") || mentions(line.words, "pop_macro");
    if (line.conditional < 0 &&
        (changesMacro || !llvm::is_contained({"pragma", "error", "warning", ""}, line.name)))
      throw Refusal("the loop has `#" + line.name.str() + "` inside it; move that above the loop",
                    unit.placeOf({nest.file, line.begin()}));
  }
}

void requireRoomAbove(Unit &unit, const Placement &placement, unsigned loop) {
  const Span &nest = placement.span;
  const SourceText &text = unit.textOf(nest.file);
  if (!startsLine(text.bytes, nest.begin))
    throw Refusal("the loop does not start its line; move it to a line of its own");
  const llvm::ArrayRef<Directive> above = text.directivesAbove(nest.begin);
  if ((above.empty() ? nest.begin : above[0].begin()) == text.words[0].begin ||
      llvm::any_of(above, [](const Directive &line) { return line.name == "include"; }))
    throw Refusal("the code just before the loop is in another file, where it may be a pragma; put "
                  "braces around the loop");
  const Conditional *cut = conditionalBetween(text, loop, nest.end - 1);
  if (!cut)
    cut = conditionalBetween(text, loop, nest.begin);
  if (cut)
    throw Refusal("the loop's first line is under an `#if` that does not hold the whole loop and "
                  "its pragmas",
                  unit.placeOf({nest.file, cut->begin()}));
  for (const Word &word : text.wordsIn(nest.begin, loop))
    if (word.directive < 0 && llvm::none_of(
                                  placement.pragmas,
                                  [&](const Pragma &pragma) {
                                    return pragma.span.contains({nest.file, word.begin, word.end});
                                  }))
      throw Refusal("the loop's pragma shares its `#if` with other code",
                    unit.placeOf({nest.file, word.begin}));
}

void requireRoomBelow(Unit &unit, const Span &nest, const Stmt &last) {
  const SourceText &text = unit.textOf(nest.file);
  const Location place = unit.placeOf({nest.file, nest.end - 1});
  const std::string remedy = "; put braces around the loop";
  const clang::SourceLocation end = last.getEndLoc();
  if (end.isMacroID() && !unit.preprocessor.isAtEndOfMacroExpansion(end))
    throw Refusal("the loop ends in the middle of a macro" + remedy, place);
  if (!endsLine(text.bytes, nest.end))
    throw Refusal("the loop shares its last line with other code" + remedy, place);
  if (conditionalBetween(text, nest.end - 1, nest.begin))
    throw Refusal("the loop ends under an `#if` that it does not start under" + remedy, place);
}

Span codeOf(const Unit &unit, const Occurrence &occurrence) {
  return unit.spanOf(
      {occurrence.statements.front()->getBeginLoc(), occurrence.statements.back()->getEndLoc()});
}

} // namespace

Placement placementOf(Unit &unit, const Occurrence &occurrence) {
  const Span code = codeOf(unit, occurrence);
  std::vector<Pragma> pragmas = pragmasBinding(unit, code);
  const Span span{code.file, beginOf(unit.textOf(code.file), pragmas, code.begin),
                  endOf(unit, code, *occurrence.statements.back())};
  return {span, std::move(pragmas), isUnbracedBody(occurrence)};
}

void requireRoomForBlock(Unit &unit, const Occurrence &occurrence, const Placement &placement) {
  const Span code = codeOf(unit, occurrence);
  if (occurrence.statements.front()->getBeginLoc().isMacroID())
    throw Refusal("the loop comes from the macro `" +
                  spell(unit.wordsIn({code.file, code.begin, code.begin + 1})) +
                  "`; write it out to have it rewritten");
  if (code.begin == code.end)
    throw Refusal("the loop ends in another file");
  requireRoomAbove(unit, placement, code.begin);
  requirePlainDirectives(unit, placement.span);
  if (placement.isUnbracedBody || occurrence.statements.size() > 1)
    requireRoomBelow(unit, placement.span, *occurrence.statements.back());
}

} // namespace renest::sites
