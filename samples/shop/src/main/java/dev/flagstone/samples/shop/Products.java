package dev.flagstone.samples.shop;

import java.util.List;
import java.util.Optional;
import org.springframework.data.repository.CrudRepository;

interface Products extends CrudRepository<Product, Long> {
    Optional<Product> findByName(String name);

    List<Product> findByCategoryAndPriceLessThanOrderByPrice(String category, int price);
}
