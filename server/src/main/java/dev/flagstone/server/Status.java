package dev.flagstone.server;

/** How a command ended. Each codec has its own words for it. */
enum Status {
    OK,
    NOT_FOUND,
    /** The item has another CAS. */
    EXISTS,
    /** The key is present, absent or held, and the command needs it otherwise. */
    NOT_STORED,
    NOT_A_NUMBER,
    TOO_LARGE,
    NO_MEMORY
}
