package dev.flagstone.hibernate;

import static org.hibernate.annotations.CacheConcurrencyStrategy.NONSTRICT_READ_WRITE;
import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_ONLY;
import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;
import static org.hibernate.annotations.CacheConcurrencyStrategy.TRANSACTIONAL;

import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToMany;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import jakarta.persistence.OrderBy;
import jakarta.persistence.Table;
import jakarta.persistence.Version;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.Immutable;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;

/** The entities of the tests of the protocol. */
final class Shop {
    static final Class<?>[] PRODUCTS = {Product.class, Aisle.class};
    static final Class<?>[] ALL = {
        Product.class,
        Aisle.class,
        Promotion.class,
        PriceTag.class,
        Cart.class,
        Line.class,
        Note.class,
        Memo.class,
        Coupon.class,
        GiftCoupon.class
    };

    private Shop() {}

    @Entity(name = "Product")
    @Cache(usage = READ_WRITE, region = "products")
    @NaturalIdCache
    static class Product {
        @Id
        long id;

        @NaturalId(mutable = true)
        String code;

        int price;

        @ManyToOne(fetch = FetchType.LAZY)
        Aisle aisle;

        @ElementCollection
        @Cache(usage = READ_WRITE)
        Set<String> tags = new HashSet<>();

        Product() {}

        Product(long id, int price) {
            this.id = id;
            this.code = "p" + id;
            this.price = price;
        }
    }

    @Entity(name = "Aisle")
    @Cache(usage = READ_WRITE)
    static class Aisle {
        @Id
        long id;

        @Version
        int version;

        @OneToMany(mappedBy = "aisle")
        @OrderBy("price")
        @Cache(usage = READ_WRITE)
        List<Product> products = new ArrayList<>();
    }

    /** A second view of the products' table. */
    @Entity(name = "PriceTag")
    @Table(name = "Product")
    @Immutable
    @Cache(usage = READ_ONLY)
    static class PriceTag {
        @Id
        long id;

        int price;
    }

    @Entity(name = "Promotion")
    @Cache(usage = NONSTRICT_READ_WRITE)
    static class Promotion {
        @Id
        long id;

        @ManyToMany(mappedBy = "promotions")
        @Cache(usage = READ_WRITE)
        Set<Cart> carts = new HashSet<>();
    }

    @Entity(name = "Cart")
    @Cache(usage = TRANSACTIONAL)
    static class Cart {
        @Id
        long id;

        @ManyToMany
        Set<Promotion> promotions = new HashSet<>();

        @OneToMany
        @JoinColumn(name = "cart_id")
        @Cache(usage = READ_WRITE)
        Set<Line> lines = new HashSet<>();

        @OneToMany
        @JoinColumn(name = "cart_id")
        Set<Coupon> coupons = new HashSet<>();
    }

    @Entity(name = "Line")
    @Cache(usage = READ_WRITE)
    static class Line {
        @Id
        long id;

        @Column(name = "cart_id", insertable = false, updatable = false)
        Long cartId;
    }

    @Entity(name = "Coupon")
    @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
    static class Coupon {
        @Id
        long id;
    }

    @Entity(name = "GiftCoupon")
    static class GiftCoupon extends Coupon {}

    /** Not cached, and in two tables. */
    @Entity(name = "Note")
    @Inheritance(strategy = InheritanceType.JOINED)
    static class Note {
        @Id
        long id;

        int stars;
    }

    @Entity(name = "Memo")
    static class Memo extends Note {
        int pages;
    }
}
