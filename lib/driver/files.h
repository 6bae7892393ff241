// Reading, naming and writing files. Every failure is a UserError that names the file.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace renest {

using FilePath = std::filesystem::path;

std::string readFile(const std::string &path);

/// Absolute and free of links. The file need not exist.
std::string realPath(const FilePath &path);
/// Relative to the working folder, if the file is under it.
std::string shownPath(const FilePath &realPath);

/// The file of this name in the nearest folder from `folder` upward.
std::optional<FilePath> findUpward(FilePath folder, std::initializer_list<const char *> names);

/// Replaces the file whole or not at all, through any link, and keeps its owner and permissions.
/// With `expected`, refuses if the file no longer holds that.
void writeFile(const std::string &path, std::string_view text,
               std::optional<std::string_view> expected = std::nullopt);

void writeStandardOutput(std::string_view text);

} // namespace renest
