- id: outvoted
  item: fig01
  section: "2"
  claim: A fixed K can overrule the rows closest to a query.
  rule: illustration

- id: flow
  item: fig02
  section: "2"
  claim: The method scales, seeds centres, filters, codes and votes.
  rule: illustration

- id: stable
  item: fig03
  section: "3.1"
  claim: The error is stable for λ₁ from 1 to 7 and λ₂ from 0.01 to 5.
  rule: flat_rmse
  over: all

- id: fertility_flat
  item: fig03
  section: "3.1"
  claim: On Fertility the error is flat over the whole grid.
  rule: flat_rmse

- id: sparser
  item: fig03
  section: "3.1"
  claim: A larger λ₁ gives sparser codes.
  rule: at_least
  bounds: [100, 80]
  unit: "% of steps"
  over: all

# Half a point and one point of accuracy, carried over to RMSE as the rule for flat curves does.
- id: lowest
  item: fig03
  section: "3.1"
  claim: The error is lowest at the settings that the paper lists for each set.
  rule: at_most
  bounds: [2.5, 5]
  unit: "% above our lowest"
  over: all
  stated: the ringed points
  published: # pairs of λ₁ and λ₂
    seeds: [[0.01, 0.01], [0.01, 0.1], [0.01, 1], [0.01, 5], [0.1, 1], [1, 0.01], [1, 0.1], [1, 7],
            [3, 3], [5, 0.01], [5, 0.1], [5, 1], [5, 5], [5, 10], [7, 0.01], [7, 1], [7, 3], [7, 5],
            [7, 10], [10, 0.1], [10, 3], [10, 7]]
    blood: [[1, 5]]
    balance: [[0.01, 0.01], [0.01, 0.1], [0.01, 1], [0.01, 3], [0.01, 7], [0.1, 0.01], [0.1, 0.1],
              [0.1, 1], [0.1, 3], [0.1, 7], [1, 0.01], [1, 0.1], [1, 1], [1, 3], [1, 7], [3, 0.01],
              [3, 0.1], [3, 1], [3, 3], [3, 7]]
    australian: [[3, 0.01], [3, 0.1], [3, 1], [3, 5], [3, 7], [5, 0.01], [5, 0.1], [5, 1], [5, 5],
                 [5, 7], [7, 0.01], [7, 0.1], [7, 1], [7, 5], [7, 7], [10, 0.01], [10, 0.1],
                 [10, 1], [10, 5], [10, 7]]
    haberman: [[1, 0.01], [1, 0.1], [3, 0.01], [3, 0.1], [5, 0.01], [5, 0.1]]

- id: gain
  item: fig04
  section: "4"
  claim: AAKNN is 2 points more accurate than AKNN on average.
  headline: 2 points more accurate than a fixed K
  rule: beats
  published: 2

- id: highest
  item: fig04
  section: "3.2"
  claim: AAKNN and CM-KNN are the most accurate.
  rule: beats
  reconstructed: true

- id: partitions_lowest
  item: fig04
  section: "3.2"
  claim: LC-KNN and RC-KNN are the least accurate.
  rule: beats
  reconstructed: true

- id: identical
  item: fig04
  section: "3.2"
  claim: KNN and AKNN give the same results.
  rule: equals
  over: all

- id: majority
  item: fig04
  section: "3.1"
  claim: On Fertility, AAKNN mostly answers with the majority class.
  rule: at_least
  bounds: [90, 50]
  unit: "% of answers"

- id: reduction
  item: fig05
  section: "3.2"
  claim: The filter removes the stated share of each set's training rows.
  headline: The filter removes 55–92 % of the rows
  rule: reduction
  over: all
  published:
    {seeds: 86.2, fertility: 55.14, blood: 92.14, balance: 90.73, australian: 90.97, haberman: 89.54}

- id: memory_saved
  item: fig05
  section: the journal's abstract
  claim: AAKNN needs 79 % less memory than CM-KNN on average.
  headline: 79 % less memory than CM-KNN
  rule: reduction
  published: 79
  reconstructed: true

- id: area_over_knn
  item: fig06
  section: "3.2"
  claim: AAKNN has a larger ROC area than KNN on every set.
  headline: A larger ROC area than KNN
  rule: beats
  over: all

- id: area_over_partitions
  item: fig06
  section: "3.2"
  claim: KNN has a larger ROC area than LC-KNN and RC-KNN on every set.
  rule: beats
  over: all
  reconstructed: true

- id: cubic
  item: cost
  section: "2.6"
  claim: A step of Algorithm 1 costs the cube of the number of rows kept.
  rule: at_least
  bounds: [2.5, 2]
  unit: as the exponent
  stated: "3"
  timed: true

- id: slower_than_knn
  item: cost
  section: "2.6"
  claim: AAKNN takes longer than KNN and AKNN.
  rule: at_least
  bounds: [1.2, 1]
  unit: ×
  over: all
  timed: true

- id: slower_than_cmknn
  item: cost
  section: "3.2"
  claim: AAKNN takes somewhat longer than CM-KNN.
  rule: at_least
  bounds: [1.2, 1]
  unit: ×
  over: all
  timed: true
  reconstructed: true

- id: less_memory
  item: cost
  section: "2"
  claim: AAKNN needs less memory than CM-KNN and kTree, even for its largest query.
  rule: at_most
  bounds: [0.8, 1]
  unit: ×
  over: all
  timed: true
  reconstructed: true
