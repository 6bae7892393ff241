// The calls of VectorPrinter: in vectors where that is exact, and else lane by lane.
#include "codegen/vector_printer.h"

#include "analysis/reductions.h"

namespace renest {

/// Only a negative argument sets errno, and then the library is called.
Text VectorPrinter::squareRoot(const ExprPtr &expr) {
  const Type &type = expr->type;
  const Text argument = named(vector(expr->operands[0]), type, "square");
  const Text root = named({width_.squareRoot() + "(" + argument.text + ")"}, type, "root", false);
  out_.push_back(branch(width_.any() + "((" + argument.text + " < " + names_.zeros(type) + "))",
                        {forEachLane([&](const Poly &, const std::string &lane) {
                          return statement(root.text + "[" + lane + "] = " + expr->text + "(" +
                                           argument.text + "[" + lane + "])");
                        })}));
  out_.back().body[0].pragmas.clear();
  return root;
}

/// Only NaNs and zeros of two signs are not decided by a comparison, and then the library is
/// called.
Text VectorPrinter::extreme(const ExprPtr &expr) {
  const Type &type = expr->type;
  const Text first = named(vector(expr->operands[0]), type, "first");
  const Text second = named(vector(expr->operands[1]), type, "second");
  const auto bits = [&](const Text &value) {
    return names_.reinterpret(names_.vectorType(Type::integer(type.bytes)), value);
  };
  const Text isLess =
      named(bits(binaryText("<", first, second)), Type::integer(type.bytes), "is_less");
  const Text result =
      named(expr->text.starts_with("__builtin_fmin") ? blend(isLess, first, second, type)
                                                     : blend(isLess, second, first, type),
            type, "extreme", false);
  const Text isDecided =
      binaryText("|", binaryText("|", isLess, bits(binaryText(">", first, second))),
                 bits(binaryText("==", bits(first), bits(second))));
  out_.push_back(branch(width_.any() + "(" + unaryText("~", isDecided).text + ")",
                        {forEachLane([&](const Poly &, const std::string &lane) {
                          const std::string at = "[" + lane + "]";
                          return statement(result.text + at + " = " + expr->text + "(" +
                                           first.text + at + ", " + second.text + at + ")");
                        })}));
  return result;
}

Text VectorPrinter::call(const ExprPtr &expr) {
  const Type &type = expr->type;
  const std::string &name = expr->text;
  if ((name == "__builtin_sqrt" || name == "__builtin_sqrtf") && width_.fillsRegister(type))
    return squareRoot(expr);
  if (isFloatExtreme(*expr) && width_.fillsRegister(type))
    return extreme(expr);
  if (name == "__builtin_fabs" || name == "__builtin_fabsf") {
    const auto bits = [&](const Text &value) {
      return names_.reinterpret(names_.vectorType(Type::integer(type.bytes)), value);
    };
    const Text signs = bits(unaryText("-", {names_.zeros(type)}));
    return names_.reinterpret(
        names_.vectorType(type),
        binaryText("&", bits(vector(expr->operands[0])), unaryText("~", signs)));
  }
  if (type.kind == Type::Signed && name.ends_with("abs")) {
    const ExprPtr &value = expr->operands[0];
    return select(
        makeSelect(makeBinary("<", value, makeCast(type, makeLiteral("0", Type::integer()))),
                   makeUnary("-", value), value));
  }
  std::vector<ExprPtr> arguments;
  for (const ExprPtr &argument : expr->operands) {
    if (!varies(argument) || !argument->type.hasVectors() || argument->kind == Expr::Load) {
      arguments.push_back(argument);
      continue;
    }
    const Text value = vector(argument);
    std::string key;
    const std::string local = names_.fresh("argument", &key);
    out_.push_back(declaration(local, "const " + names_.vectorType(argument->type) + " " + local +
                                          " = " + value.text));
    scalars_.vectorArrays.insert(key);
    arguments.push_back(makeLoad({.array = key, .type = argument->type}));
  }
  return byLane(makeCall(name, type, arguments, expr->errnoValues));
}

} // namespace renest
