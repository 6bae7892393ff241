#include "driver/includes.h"

#include "driver/files.h"
#include "rewrite/tokens.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"

namespace renest {
namespace {

/// The values of these flags, whether joined to them or not.
std::vector<std::string> valuesOf(std::vector<std::string> words,
                                  std::initializer_list<std::string_view> flags) {
  std::erase(words, "-Xclang");
  std::vector<std::string> values;
  for (size_t index = 0; index < words.size(); ++index)
    for (const std::string_view flag : flags)
      if (words[index] == flag && index + 1 < words.size())
        values.push_back(words[index + 1]);
      else if (words[index].starts_with(flag))
        values.push_back(words[index].substr(flag.size()));
  return values;
}

} // namespace

bool isSystemHeader(const std::string &file, const ParseRequest &command) {
  std::vector<std::string> folders = valuesOf(command.command, {"-isystem", "-idirafter"});
  folders.insert(folders.end(), {"/usr/include", "/usr/local/include"});
  return llvm::any_of(folders, [&](const std::string &folder) {
    return file.starts_with(
        (FilePath(realPath(FilePath(command.directory) / folder)) / "").string());
  });
}

Includes IncludeScanner::scan(const ParseRequest &command) {
  const FilePath directory = command.directory;
  std::vector<FilePath> searched;
  for (const std::string &folder : valuesOf(command.command, {"-I", "-iquote"}))
    searched.push_back(directory / folder);

  Includes includes;
  std::vector<FilePath> pending = {directory / command.file};
  const auto reach = [&](const FilePath &path) {
    const std::string &file = resolve(path);
    if (!file.empty() && includes.files.insert(file).second)
      pending.push_back(path);
  };
  // Every candidate counts, not only the first: that also covers `#include_next`.
  const auto include = [&](const FilePath &from, const std::string &name) {
    if (!from.empty())
      reach(from / name);
    for (const FilePath &folder : searched)
      reach(folder / name);
  };
  for (const std::string &name : valuesOf(command.command, {"-include"}))
    include(directory, name);
  while (!pending.empty()) {
    const FilePath file = pending.back();
    pending.pop_back();
    for (const std::string &name : namesIn(resolve(file))) {
      includes.isOpenEnded |= name.empty();
      if (!name.empty())
        include(name.starts_with('"') ? file.parent_path() : FilePath(), name.substr(1));
    }
  }
  includes.files.erase(resolve(directory / command.file));
  return includes;
}

const std::vector<std::string> &IncludeScanner::namesIn(const std::string &file) {
  const auto [entry, isNew] = names.try_emplace(file);
  if (!isNew)
    return entry->second;
  std::string text;
  try {
    text = readFile(file);
  } catch (const UserError &) {
    return entry->second; // Clang reports it, if the file is really read
  }
  const Tokens tokens = tokenize(text);
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (!directiveAt(tokens, index).starts_with("include"))
      continue;
    const size_t operand = skipComments(tokens, skipComments(tokens, index + 1) + 1);
    if (operand >= tokens.size())
      break;
    const size_t begin = tokens[operand].span.begin;
    entry->second.push_back(
        tokens[operand].kind == Token::Word
            ? ""
            : text.substr(begin, text.find_first_of("\">\n", begin + 1) - begin));
  }
  return entry->second;
}

const std::string &IncludeScanner::resolve(const std::string &path) {
  const auto [entry, isNew] = realPaths.try_emplace(path);
  if (isNew && llvm::sys::fs::is_regular_file(path))
    entry->second = realPath(path);
  return entry->second;
}

} // namespace renest
