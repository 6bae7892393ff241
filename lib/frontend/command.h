// From a build's command, for gcc or clang, to one with which Clang only parses.
#pragma once

#include "frontend/nest.h"

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace renest {

/// The commands to try in turn. There are two for a header whose language nothing tells.
/// Throws UserError if a response file cannot be read or a flag is malformed.
std::vector<std::vector<std::string>> parsingCommands(const ParseRequest &request,
                                                      llvm::vfs::FileSystem &files);

/// The folder that holds Clang's own headers, such as `stddef.h`, under `include`.
const std::string &resourceDirectory();

} // namespace renest
