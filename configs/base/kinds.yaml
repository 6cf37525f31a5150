# For concepts.py: the WordNet senses below which each type's terms stand, and its wordings.
# They are model-written.
disease:
  senses: [ill_health.1, disorder.1, symptom.1, injury.1, syndrome.2, disease.1]
  names: [disease, disease, illness, medical condition, disorder, symptom or disease, health problem]
drug:
  senses: [drug.1]
  names: [drug, medication, medicine]
chemical:
  senses: [compound.2, chemical_element.1, chemical.1]
  names: [chemical, compound, substance]
medical_procedure:
  senses: [medical_procedure.1, medical_care.1]
  names: [medical procedure, treatment, therapy]
body_part:
  senses: [body_part.1]
  names: [body part, anatomy]
body_substance:
  senses: [body_substance.1]
  names: [body fluid, body substance]
animal:
  senses: [animal.1]
  names: [animal, species, creature]
plant:
  senses: [plant.2, fungus.1]
  names: [plant, flora]
microorganism:
  senses: [microorganism.1]
  names: [microbe, pathogen, microorganism]
food:
  senses: [food.2, food.1]
  names: [food, dish or ingredient, foodstuff]
drink:
  senses: [beverage.1]
  names: [drink, beverage]
field:
  senses: [discipline.1]
  names: [field, discipline, field of study, subject, research area]
method:
  senses: [method.1, procedure.1, technique.1, algorithm.1]
  names: [method, technique, procedure, approach]
theory:
  senses: [theory.1, hypothesis.2, law.4]
  names: [theory, principle, model]
ideology:
  senses: [doctrine.1, political_orientation.1, religion.1]
  names: [ideology, doctrine, belief, philosophy]
music_genre:
  senses: [music_genre.1]
  names: [music genre, genre, musical style]
literary_form:
  senses: [literary_composition.1, writing_style.1, dramatic_composition.1]
  names: [genre, literary form, kind of writing]
musical_form:
  senses: [musical_composition.1]
  names: [musical form, kind of music]
dance:
  senses: [dancing.1]
  names: [dance]
instrument:
  senses: [musical_instrument.1]
  names: [musical instrument, instrument]
sport:
  senses: [sport.1, athletic_game.1]
  names: [sport, game]
crime:
  senses: [crime.1]
  names: [crime, offence]
emotion:
  senses: [feeling.1]
  names: [emotion, feeling, mood]
unit:
  senses: [unit_of_measurement.1]
  names: [unit, unit of measurement]
measure:
  senses: [statistic.1, ratio.1, rate.1, physical_property.1, magnitude.1]
  names: [measure, metric, quantity, property]
device:
  senses: [device.1, equipment.1]
  names: [device, equipment, hardware, machine]
weapon:
  senses: [weapon.1, weaponry.1]
  names: [weapon, arms]
vehicle:
  senses: [vehicle.1, public_transport.1]
  names: [vehicle, means of transport]
clothing:
  senses: [clothing.1, footwear.2, jewelry.1]
  names: [clothing, garment, apparel]
material:
  senses: [fabric.1, building_material.1, mineral.1, rock.2, alloy.1, fuel.1, plant_material.1]
  names: [material, raw material]
software:
  senses: [software.1]
  names: [software, kind of program]
phenomenon:
  senses: [natural_phenomenon.1]
  names: [natural phenomenon, phenomenon, effect]
process:
  senses: [organic_process.1, natural_process.1]
  names: [process, biological or chemical process, mechanism]
landform:
  senses: [geological_formation.1]
  names: [landform, terrain]
room:
  senses: [room.1]
  names: [room]
document:
  senses: [legal_document.1]
  names: [legal document, document]
payment:
  senses: [payment.1, tax.1, liabilities.1, financial_gain.1]
  names: [payment, financial term]
task:
  senses: [investigation.2, higher_cognitive_process.1, basic_cognitive_process.1]
  names: [task, activity, operation]
trade:
  senses: [commercial_enterprise.2]
  names: [industry, business sector, trade]
job:
  senses: [worker.1, professional.1, scientist.1, creator.2, entertainer.1, leader.1, engineer.1, communicator.1]
  names: [occupation, job title, profession, role]
relative:
  senses: [relative.1]
  names: [relative, family member, kinship]
