#include <exception>
#include <iostream>
#include <new>

#include "runner/command_line.h"
#include "runner/error.h"
#include "runner/text.h"

int main(int argc, char** argv) {
  namespace runner = weebill::runner;
  try {
    const runner::Flags flags = runner::ParseCommandLine(argc, argv);
    if (flags.command != nullptr) flags.command(flags);
    if (std::cout.flush()) return 0;
    runner::Note("cannot write to standard output");
  } catch (const runner::UsageError& error) {
    runner::Note(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    runner::Note("out of memory");
  } catch (const std::exception& error) {
    runner::Note(error.what());
  }
  return 1;
}
