#include "rewrite/edit.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/raw_ostream.h"

#include <algorithm>
#include <map>

namespace renest {
namespace {

/// With their line breaks. To `patch`, only LF ends a line.
using Lines = std::vector<std::string_view>;

Lines linesOf(std::string_view text) {
  Lines lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

/// Lines `removed` of the old text give way to `added`.
struct Change {
  ByteRange removed;
  std::vector<std::string> added;
};

Change changeOf(const Lines &old, ByteRange removed, const std::string &replacement) {
  const Lines added = linesOf(replacement);
  size_t first = 0;
  size_t last = added.size();
  for (; removed.begin < removed.end && first < last && old[removed.end - 1] == added[last - 1];
       --last)
    --removed.end;
  for (; removed.begin < removed.end && first < last && old[removed.begin] == added[first]; ++first)
    ++removed.begin;
  return {removed, {added.begin() + first, added.begin() + last}};
}

std::vector<Change> changesOf(std::string_view text, const Lines &old, const TextEdits &edits) {
  const auto startOf = [&](std::string_view line) -> size_t { return line.data() - text.data(); };
  const auto lineOf = [&](size_t offset) -> size_t {
    return std::ranges::upper_bound(old, offset, {}, startOf) - old.begin() - 1;
  };
  std::vector<Change> changes;
  for (auto edit = edits.begin(); edit != edits.end();) {
    ByteRange lines{lineOf(edit->span.begin), 0};
    const size_t base = startOf(old[lines.begin]);
    TextEdits within;
    do {
      lines.end = lineOf(edit->span.end) + 1;
      within.push_back({{edit->span.begin - base, edit->span.end - base}, edit->text});
      ++edit;
    } while (edit != edits.end() && lineOf(edit->span.begin) < lines.end);
    const size_t end = lines.end < old.size() ? startOf(old[lines.end]) : text.size();
    Change change = changeOf(old, lines, applyEdits(ByteRange{base, end}.of(text), within));
    if (change.removed.begin != change.removed.end || !change.added.empty())
      changes.push_back(std::move(change));
  }
  return changes;
}

std::string patchLine(char sign, std::string_view line) {
  return sign + std::string(line) +
         (line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
}

std::string hunkRange(size_t before, size_t count) {
  return std::to_string(before + (count > 0)) + "," + std::to_string(count);
}

std::string headerName(const std::string &path) {
  if (llvm::any_of(path, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; }))
    return stringLiteral(path);
  // Without the tab, `patch` takes a name to end at its first space.
  return path.find(' ') == std::string::npos ? path : path + '\t';
}

} // namespace

TextEdits coalesce(const TextEdits &edits) {
  std::multimap<ByteRange, TextEdit> sorted;
  for (const TextEdit &edit : edits)
    sorted.emplace(edit.span, edit);
  TextEdits merged;
  for (TextEdit &edit : llvm::make_second_range(sorted)) {
    if (merged.empty() || merged.back().span.end < edit.span.begin) {
      merged.push_back(std::move(edit));
    } else {
      merged.back().span.end = std::max(merged.back().span.end, edit.span.end);
      merged.back().text += edit.text;
    }
  }
  return merged;
}

std::string applyEdits(std::string_view text, const TextEdits &edits) {
  std::string result;
  size_t copied = 0;
  for (const TextEdit &edit : coalesce(edits)) {
    result.append(ByteRange{copied, edit.span.begin}.of(text)).append(edit.text);
    copied = edit.span.end;
  }
  return result.append(text.substr(copied));
}

std::string stringLiteral(std::string_view text) {
  std::string escaped;
  llvm::raw_string_ostream(escaped).write_escaped(text);
  return '"' + escaped + '"';
}

std::string unifiedDiff(const std::string &path, std::string_view text, const TextEdits &edits) {
  constexpr size_t context = 3;
  const Lines old = linesOf(text);
  const std::vector<Change> changes = changesOf(text, old, coalesce(edits));
  if (changes.empty())
    return {};
  std::string patch = "--- " + headerName("a/" + path) + "\n+++ " + headerName("b/" + path) + "\n";
  size_t addedSoFar = 0;
  size_t removedSoFar = 0;
  for (auto change = changes.begin(); change != changes.end();) {
    const size_t first = change->removed.begin - std::min(change->removed.begin, context);
    size_t line = first;
    size_t added = 0;
    size_t removed = 0;
    std::string body;
    const auto copyUpTo = [&](size_t end, char sign) {
      for (; line < end; ++line)
        body += patchLine(sign, old[line]);
    };
    do {
      copyUpTo(change->removed.begin, ' ');
      copyUpTo(change->removed.end, '-');
      for (const std::string &fresh : change->added)
        body += patchLine('+', fresh);
      added += change->added.size();
      removed += change->removed.end - change->removed.begin;
      ++change;
    } while (change != changes.end() && change->removed.begin <= line + 2 * context);
    copyUpTo(std::min(line + context, old.size()), ' ');
    patch += "@@ -" + hunkRange(first, line - first) + " +" +
             hunkRange(first + addedSoFar - removedSoFar, line - first + added - removed) +
             " @@\n" + body;
    addedSoFar += added;
    removedSoFar += removed;
  }
  return patch;
}

} // namespace renest
