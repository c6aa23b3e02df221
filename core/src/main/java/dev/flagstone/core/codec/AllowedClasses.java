package dev.flagstone.core.codec;

import java.lang.reflect.Field;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * The classes that bytes from a server may name, for one cache: the JDK's values and collections, the declared types,
 * those that a pattern matches, and those that were written through this list. Each brings the types that its fields
 * declare. Deciding initializes no class. Thread-safe.
 */
public final class AllowedClasses {
    private static final Pattern PATTERN =
            Pattern.compile("(?:[\\p{javaJavaIdentifierPart}]+\\.)*+" + "(?:[\\p{javaJavaIdentifierPart}]+|\\*\\*?)");
    private static final Pattern ARRAY = Pattern.compile("^\\[+L(.*);$");
    private static final Pattern PRIMITIVE_ARRAY = Pattern.compile("\\[+[ZBSCIJFD]");

    private final List<String> patterns;

    // Names, so that no class loader is kept alive.
    private final Set<String> admitted = ConcurrentHashMap.newKeySet();

    private AllowedClasses(List<String> patterns) {
        this.patterns = patterns;
    }

    /**
     * Returns a new list, which the key codec and the value codec of a cache may share.
     *
     * @param patterns each a class with its nested classes, or as in {@code com.acme.*} a package with all below it
     * @throws IllegalArgumentException if a pattern is neither
     */
    public static AllowedClasses of(List<String> patterns, Class<?>... declaredTypes) {
        for (String pattern : patterns) {
            if (!PATTERN.matcher(pattern).matches()) {
                throw new IllegalArgumentException(
                        "\"" + pattern
                                + "\" in allowed-classes is neither a class, as in com.acme.Order, nor a package, as in com.acme.*");
            }
        }
        AllowedClasses allowed = new AllowedClasses(List.copyOf(patterns));
        Arrays.stream(declaredTypes).forEach(allowed::admit);
        return allowed;
    }

    /** Returns the class, not initialized, or throws if it is not allowed or not there. */
    public Class<?> resolve(String name, ClassLoader loader) {
        String element = ARRAY.matcher(name).replaceFirst("$1");
        boolean listed = admitted.contains(element)
                || patterns.stream().anyMatch(pattern -> matches(pattern, element))
                || PRIMITIVE_ARRAY.matcher(name).matches();
        // A class loader remembers each name that it is asked for, so it is asked only about those that may pass.
        if (!listed && !JdkValues.includes(element)) {
            throw new CodecException("the class " + CodecException.quote(element)
                    + " is not allowed. If you trust it, add it or its package to allowed-classes.");
        }
        Class<?> type = Storable.find(name, loader);
        if (type == null) {
            throw Storable.notFound(name, loader);
        }
        admit(type);
        return type;
    }

    /** Allows a class from now on, and all that it declares. */
    synchronized void admit(Class<?> root) {
        if (admitted.contains(root.getName())) {
            return;
        }
        Set<Type> seen = new HashSet<>();
        Set<String> names = new HashSet<>();
        Deque<Type> pending = new ArrayDeque<>(List.of(root));
        for (Type type = pending.poll(); type != null; type = pending.poll()) {
            if (seen.add(type)) {
                if (type instanceof Class<?> named) {
                    names.add(named.getName());
                }
                addMentioned(type, pending);
            }
        }
        admitted.addAll(names);
    }

    private static boolean matches(String pattern, String name) {
        int star = pattern.indexOf('*');
        return star >= 0
                ? name.regionMatches(0, pattern, 0, star)
                : name.equals(pattern) || name.startsWith(pattern + '$');
    }

    private static void addMentioned(Type type, Deque<Type> into) {
        try {
            if (type instanceof Class<?> named) {
                addDeclared(named, into);
            } else if (type instanceof ParameterizedType generic) {
                into.add(generic.getRawType());
                Collections.addAll(into, generic.getActualTypeArguments());
            } else if (type instanceof GenericArrayType array) {
                into.add(array.getGenericComponentType());
            } else if (type instanceof WildcardType wildcard) {
                Collections.addAll(into, wildcard.getUpperBounds());
            } else if (type instanceof TypeVariable<?> variable) {
                Collections.addAll(into, variable.getBounds());
            }
        } catch (TypeNotPresentException | NoClassDefFoundError e) {
            // It mentions a library that is absent, whose classes no value can hold.
        }
    }

    private static void addDeclared(Class<?> type, Deque<Type> into) {
        if (type.isArray()) {
            into.add(type.getComponentType());
        } else if (!Storable.isOfJdk(type)) {
            if (type.getGenericSuperclass() != null) {
                into.add(type.getGenericSuperclass());
            }
            if (type.isSealed()) {
                Collections.addAll(into, type.getPermittedSubclasses());
            }
            // An enum is stored as a name, whatever its fields.
            for (Field field : type.isEnum() ? new Field[0] : type.getDeclaredFields()) {
                if ((field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0) {
                    into.add(field.getGenericType());
                }
            }
        }
    }
}
