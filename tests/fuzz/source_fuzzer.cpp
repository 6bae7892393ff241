// Any text is either refused with a message, or has directives and blocks that lie inside it, and
// blocks that can be removed.
#include "rewrite/fingerprint.h"
#include "rewrite/source_file.h"

namespace renest {
namespace {

void require(bool holds, const char *claim) {
  if (!holds)
    throw std::logic_error(std::string("it is not so that ") + claim);
}

/// Asks what the driver asks about the text that follows a directive or block.
void lookBelow(const SourceFile &file, ByteRange span) {
  require(span.begin < span.end && span.end <= file.text.size(), "a span is inside the file");
  require(file.locate(span.begin).line > 0, "a span has a line");
  const size_t loop = file.statementAfter(span.end);
  const ByteRange statement = file.statementAt(loop);
  require(span.end <= statement.begin && statement.begin <= statement.end &&
              statement.end <= file.text.size(),
          "the next statement is below, and inside the file");
  require(!file.isForLoopAt(loop) || !file.wordAt(loop).empty(), "a loop starts with a word");
  fingerprint({std::string(statement.of(file.text))});
}

void checkBlocks(const SourceFile &file) {
  TextEdits removals;
  size_t end = 0;
  size_t removed = 0;
  for (const Block &block : file.blocks)
    for (const TextEdit &edit : block.removal()) {
      require(end <= edit.span.begin, "blocks are in order, and apart");
      lookBelow(file, edit.span);
      end = edit.span.end;
      removed += edit.span.end - edit.span.begin;
      removals.push_back(edit);
    }
  require(applyEdits(file.text, removals).size() + removed == file.text.size(),
          "--revert removes only blocks");
  require(unifiedDiff("a.c", file.text, removals).empty() == removals.empty(),
          "a patch shows the removal");
}

void trySource(const std::string &text) {
  try {
    const SourceFile file("a.c", text);
    require(file.clean.size() == text.size(), "blanking blocks keeps offsets");
    for (const LoopDirective &directive : file.directives)
      lookBelow(file, directive.span);
    checkBlocks(file);
  } catch (const UserError &error) {
    require(error.where.line > 0, "an error has a place");
  }
}

} // namespace
} // namespace renest

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  renest::trySource({data, size});
  return 0;
}
