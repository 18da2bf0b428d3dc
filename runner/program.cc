#include "runner/program.h"

#include <exception>
#include <iostream>
#include <new>

#include "runner/command_line.h"
#include "runner/error.h"
#include "runner/text.h"

namespace weebill::runner {

int Main(int argc, const char* const* argv) {
  try {
    const Flags flags = ParseCommandLine(argc, argv);
    if (flags.command != nullptr) flags.command(flags);
    if (std::cout.flush()) return 0;
    Note("cannot write to standard output");
  } catch (const UsageError& error) {
    Note(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    Note("out of memory");
  } catch (const std::exception& error) {
    Note(error.what());
  }
  return 1;
}

}  // namespace weebill::runner
