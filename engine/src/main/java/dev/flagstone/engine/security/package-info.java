/**
 * What the server and its client share to secure a connection: certificates, keys and passwords from the files that
 * users have. It is no API for applications.
 *
 * <p>A file that will not do is an {@link java.lang.IllegalArgumentException} that says why. No message quotes a file.
 */
@NullMarked
package dev.flagstone.engine.security;

import org.jspecify.annotations.NullMarked;
