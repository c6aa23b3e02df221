package dev.flagstone.samples.shop;

import java.util.List;
import java.util.Optional;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** With {@code sync}, callers who miss together run a method once, in all instances, and an eviction meanwhile wins. */
@RestController
public class Catalog {
    private final Products products;

    Catalog(Products products) {
        this.products = products;
    }

    /** Served by Hibernate's cache. */
    @GetMapping("/products/{id}")
    public Optional<Offer> product(@PathVariable long id) {
        return products.findById(id).map(Product::toOffer);
    }

    @GetMapping("/offers")
    @Cacheable(cacheNames = "offers", sync = true)
    public List<Offer> offers(@RequestParam String category, @RequestParam int below) {
        return products.findByCategoryAndPriceLessThanOrderByPrice(category, below).stream()
                .map(Product::toOffer)
                .toList();
    }

    /** Spring caches an empty result as null. */
    @GetMapping("/search")
    @Cacheable(cacheNames = "searches", sync = true)
    public Optional<Offer> search(@RequestParam String name) {
        return products.findByName(name).map(Product::toOffer);
    }

    @PutMapping("/products/{id}")
    @Transactional
    @CacheEvict(
            cacheNames = {"offers", "searches"},
            allEntries = true)
    public Optional<Offer> reprice(@PathVariable long id, @RequestParam int price) {
        Optional<Product> product = products.findById(id);
        product.ifPresent(found -> found.setPrice(price));
        return product.map(Product::toOffer);
    }
}
