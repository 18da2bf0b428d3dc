#include "runner/program.h"

int main(int argc, char** argv) { return weebill::runner::Main(argc, argv); }
