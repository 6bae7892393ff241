#pragma once

#include "rewrite/source_file.h"

namespace renest {

/// The same edits, plus `#line` directives that give the file the name `path`, and each of its
/// lines the number that it had. The edits must end where lines start.
TextEdits withLineDirectives(const SourceFile &file, const TextEdits &edits, std::string_view path);

} // namespace renest
